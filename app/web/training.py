"""The third tab: each step's datasets with their curves, the Run buttons and the results."""

import hashlib

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from app.engine.recipe import STEPS, Step
from app.engine.steps.curves import default_name
from app.http.dependencies import Ctx
from app.services import planning, runs
from app.services.experiments import Experiment
from app.services.paging import Paging
from app.services.planning import EntryPlan
from app.web.drafts import Draft, draft_page
from app.web.rendering import Offset
from app.web.results import ShownQuery

router = APIRouter()


@router.get("/experiments/{experiment_id}/run")
def training(
    ctx: Ctx, draft: Draft, shown: ShownQuery, step: Step = "train", offset: Offset = 0
) -> HTMLResponse:
    paging = Paging(offset=offset, limit=20)
    plans = planning.plan(ctx, draft, step, paging)
    run = runs.latest_run(ctx, draft.id, step)
    return draft_page(
        ctx,
        draft,
        "experiments/run.html",
        tab="run",
        step=step,
        ready=[each for each in STEPS if draft.active(each)],
        paging=paging,
        plans=plans,
        swaps=_to_shifted_core(draft, step, plans.items, offset),
        fingerprints=[_fingerprint(draft, step, plan) for plan in plans.items],
        caution=planning.caution(ctx, draft) if step == "train" else None,
        run=run,
        shown=shown,
        outdated=run is not None and runs.is_outdated(ctx, run.id, draft, step),
        default_name=default_name,
    )


def _to_shifted_core(
    draft: Experiment, step: Step, plans: list[EntryPlan], offset: int
) -> list[dict[str, str]]:
    """The JSON Patch that puts shifted core in the place of its original."""
    present = {entry.dataset_id for entry in draft.entries(step)}
    positions = {plan.shifted_id: at for at, plan in enumerate(plans, offset) if plan.shifted_id}
    return [
        {"op": "replace", "path": f"/{step}/{at}/dataset_id", "value": id}
        for id, at in positions.items()
        if id not in present
    ]


def _fingerprint(draft: Experiment, step: Step, plan: EntryPlan) -> str:
    """Changes when a dataset's usable rows may have, so that only those are counted again."""
    shared = draft.model_dump_json(include={"intervals", "preparation", "algorithm"})
    return hashlib.sha256(f"{step}{shared}{plan.model_dump_json()}".encode()).hexdigest()[:16]
