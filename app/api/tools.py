"""Tools that make new curves: normalise, bad-hole flags, derive, splice and core depth shift."""

from fastapi import APIRouter

from app.http.dependencies import Ctx
from app.services import tool_previews, tools
from app.services.tool_previews import Preview, PreviewRequest
from app.services.tools import ToolRequest, ToolRun

router = APIRouter(tags=["Curve tools"])


@router.post("/projects/{project_id}/tool-runs", status_code=202)
def start_tool(ctx: Ctx, project_id: str, body: ToolRequest) -> ToolRun:
    """Runs a tool on each dataset, as a job. Cancel it like any other run."""
    return tools.start_tool(ctx, project_id, body)


@router.get("/tool-runs/{run_id}")
def get_tool_run(ctx: Ctx, run_id: str) -> ToolRun:
    """Once it has succeeded, `outcomes` says what each dataset got, or why it got nothing."""
    return tools.get_tool_run(ctx, run_id)


@router.post("/projects/{project_id}/tool-preview")
def preview_tool(ctx: Ctx, project_id: str, body: PreviewRequest) -> Preview:
    """Shows what a tool would make, and the shifts it suggests for core. Nothing is stored."""
    return tool_previews.preview_tool(ctx, project_id, body)
