"""The algorithms and their parameters."""

from fastapi import APIRouter

from app.services import algorithms
from app.services.algorithms import Declaration

router = APIRouter(tags=["Algorithms"])


@router.get("/algorithms")
def list_algorithms() -> list[Declaration]:
    return algorithms.list_algorithms()
