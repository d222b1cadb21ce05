"""The dialogs that decide which rows a step uses, and how they are prepared."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from app.engine.recipe import Step
from app.http.dependencies import Ctx
from app.services import planning, zones
from app.web.drafts import Draft, draft_page
from app.web.forms import controls_of
from app.web.rendering import fragment

router = APIRouter(prefix="/experiments/{experiment_id}")


@router.get("/options/{part}")
def options_dialog(
    ctx: Ctx, draft: Draft, part: Literal["preparation", "validation", "output"]
) -> HTMLResponse:
    task = draft.algorithm.task if draft.algorithm else "regression"
    controls = controls_of(getattr(draft, part), f"/{part}", task=task)
    return draft_page(ctx, draft, "experiments/options.html", part=part, controls=controls)


@router.get("/intervals/{step}")
def interval_dialog(ctx: Ctx, draft: Draft, step: Step) -> HTMLResponse:
    sets = zones.zone_sets(ctx, draft.project_id)
    return fragment("experiments/interval.html", experiment=draft, step=step, zone_sets=sets)


@router.get("/filters/{step}/{dataset_id}")
def filter_dialog(ctx: Ctx, draft: Draft, step: Step, dataset_id: str) -> HTMLResponse:
    position, entry = planning.find_entry(draft, step, dataset_id)
    return fragment(
        "experiments/filter.html",
        step=step,
        position=position,
        entry=entry,
        curves=planning.filter_curves(ctx, draft, dataset_id),
        ledger=planning.count_rows(ctx, draft, step, dataset_id),
    )


@router.get("/rows/{step}/{dataset_id}")
def usable_rows(ctx: Ctx, draft: Draft, step: Step, dataset_id: str) -> HTMLResponse:
    ledger = planning.count_rows(ctx, draft, step, dataset_id)
    return fragment("experiments/usable.html", experiment=draft, step=step, ledger=ledger)
