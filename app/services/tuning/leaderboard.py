"""Ranks runs and trials. Only those scored on the same rows and folds share a board."""

from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from app.engine.algorithms import ALGORITHMS
from app.engine.tuning.standing import Standing
from app.services.context import Context, Transaction
from app.services.paging import Page, Paging
from app.storage.tables.data import ProjectRow
from app.storage.tables.runs import RunRow
from app.storage.tables.standings import StandingRow

PLACES = 50


class Place(Standing, frozen=True):
    run_id: str
    trial: bool = Field(description="A trial keeps no model or curves. Restore it and run it.")
    title: str
    changes: dict[str, Any] = Field(description="The parameters that are not at their defaults.")
    seconds: float


class Board(BaseModel):
    entries: int
    places: list[Place] = Field(description=f"The best {PLACES}, best first.")


def add_standing(db: Transaction, run: RunRow, standing: Standing | None) -> None:
    if standing:
        ranked = {"basis": standing.basis, "loss": standing.loss, "standing": standing.model_dump()}
        db.session.add(StandingRow(project_id=run.project_id, run_id=run.id, **ranked))


def leaderboards(ctx: Context, project_id: str, paging: Paging) -> Page[Board]:
    """The most recently added to first."""
    with ctx.reading() as db:
        own = StandingRow.project_id == db.get(ProjectRow, project_id).id
        query = select(StandingRow.basis, func.count()).join(RunRow).where(own)
        query = query.group_by(StandingRow.basis).order_by(func.max(RunRow.created).desc())
        bases = db.session.execute(query).all()
        best = select(StandingRow.standing, RunRow).join(RunRow).where(own)
        best = best.order_by(StandingRow.loss, RunRow.created).limit(PLACES)
        boards = []
        for basis, entries in bases[paging.offset :][: paging.limit]:
            rows = db.session.execute(best.where(StandingRow.basis == basis))
            boards.append(Board(entries=entries, places=[_place(*row) for row in rows]))
        return Page(items=boards, total=len(bases))


def _place(standing: dict[str, Any], run: RunRow) -> Place:
    given = standing["algorithm"]
    algorithm = ALGORITHMS[given["kind"]].model_validate(given)
    changed = algorithm.model_dump(mode="json", exclude_defaults=True)
    fields = algorithm.parameters()
    return Place(
        **standing,
        run_id=run.id,
        trial=run.parent_id is not None,
        title=algorithm.title,
        changes={fields[name].title or name: value for name, value in changed.items()},
        seconds=(run.finished - run.started).total_seconds() if run.finished and run.started else 0,
    )
