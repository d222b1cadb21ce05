"""What the log viewer draws."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.http.dependencies import Ctx
from app.services.plots import logs
from app.services.plots.log_plot import LogPlot
from app.services.plots.logs import LogChoice

router = APIRouter(tags=["Plots"])


@router.get("/projects/{project_id}/log-plot")
def plot_logs(ctx: Ctx, project_id: str, choice: Annotated[LogChoice, Query()]) -> LogPlot:
    """Datasets side by side, with their curves in standard tracks."""
    return logs.plot_logs(ctx, project_id, choice)
