"""The second tab: the algorithms of one task, and the form of the chosen one."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from app.engine.algorithms.base import Task
from app.http.dependencies import Ctx
from app.services import catalogue, planning
from app.services.algorithms import grouped_algorithms
from app.web.drafts import Draft, draft_page
from app.web.forms import controls_of

router = APIRouter()


@router.get("/experiments/{experiment_id}/model")
def model_selection(ctx: Ctx, draft: Draft, task: Task | None = None) -> HTMLResponse:
    algorithm = draft.algorithm
    suited = catalogue.task_for(ctx, draft.project_id, draft.targets)
    task = task or (algorithm.task if algorithm else suited or "regression")
    return draft_page(
        ctx,
        draft,
        "experiments/model.html",
        tab="model",
        task=task,
        groups=grouped_algorithms(task),
        controls=controls_of(algorithm, "/algorithm") if algorithm else [],
        caution=planning.caution(ctx, draft),
    )
