"""The queue and the workers."""

from fastapi import APIRouter

from app.api.parameters import Paged
from app.http.dependencies import Ctx
from app.services.jobs import overview
from app.services.jobs.overview import JobSummary, LiveWorker
from app.services.paging import Page

router = APIRouter(tags=["Jobs"])


@router.get("/jobs")
def list_jobs(ctx: Ctx, paging: Paged) -> Page[JobSummary]:
    """Runs of every kind in your projects: running, then queued, then the newest."""
    return overview.list_jobs(ctx, paging)


@router.get("/workers")
def list_workers(ctx: Ctx) -> list[LiveWorker]:
    """The workers that are alive. While there is none, runs stay queued."""
    return overview.list_workers(ctx)
