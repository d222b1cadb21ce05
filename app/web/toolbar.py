"""The dialogs of the tool bar."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse

from app.http.dependencies import Ctx
from app.services import experiments
from app.services.paging import Paging
from app.web.drafts import Draft
from app.web.rendering import fragment

router = APIRouter(prefix="/experiments/{experiment_id}")


@router.get("")
def first_tab(draft: Draft) -> RedirectResponse:
    return RedirectResponse(f"/experiments/{draft.id}/data")


@router.get("/open")
def open_dialog(ctx: Ctx, draft: Draft) -> HTMLResponse:
    found = experiments.list_experiments(ctx, draft.project_id, Paging(limit=1000))
    return fragment("experiments/open.html", experiment=draft, experiments=found.items)


@router.get("/name")
def name_dialog(draft: Draft, copy: bool = False) -> HTMLResponse:
    return fragment("experiments/name.html", experiment=draft, copy=copy)
