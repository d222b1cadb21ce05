"""A run's page, the results panel that the third tab shows too, and the report."""

from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from app.engine.recipe import Step
from app.http.dependencies import Ctx
from app.http.report import render_report
from app.services import runs
from app.services.context import NotFound
from app.services.models import describe_model
from app.services.plots.styles import Styles
from app.services.results.fit_charts import convergence_charts, explanation_charts
from app.services.results.report import report
from app.services.results.step import Focus, StepView
from app.web.rendering import fragment, page

router = APIRouter()
Focused = Annotated[Focus, Query()]


@router.get("/runs/{run_id}")
def run_page(ctx: Ctx, run_id: str, step: Step | None = None) -> HTMLResponse:
    run = runs.get_run(ctx, run_id)
    step = step if step in run.steps else next(iter(run.steps), None)
    return page(ctx, "results/page.html", run.project_id, section="runs", run=run, step=step)


@router.get("/runs/{run_id}/results/{step}")
def results_panel(ctx: Ctx, run_id: str, step: Step, focus: Focused) -> HTMLResponse:
    results, model = StepView.open(ctx, run_id, step, focus), None
    if results.run.model_id:
        with suppress(NotFound):  # A run outlives its model.
            model = describe_model(ctx, results.run.model_id)
    convergence = convergence_charts(results.run.convergence)
    return fragment("results/panel.html", model=model, convergence=convergence, **_about(results))


@router.get("/runs/{run_id}/results/{step}/evidence")
def evidence(ctx: Ctx, run_id: str, step: Step, focus: Focused) -> HTMLResponse:
    results = StepView.open(ctx, run_id, step, focus)
    if not results.datasets:
        raise NotFound(f"This run has no results of a {step.title()} step.")
    return fragment("results/evidence.html", **_about(results))


@router.get("/runs/{run_id}/convergence")
def live_convergence(ctx: Ctx, run_id: str) -> HTMLResponse:
    charts = convergence_charts(runs.get_run(ctx, run_id).convergence)
    return fragment("results/convergence.html", charts=charts)


@router.get("/runs/{run_id}/why")
def why(ctx: Ctx, run_id: str) -> HTMLResponse:
    found, charts = runs.explanation(ctx, run_id), []
    if found and found.explanation:
        run = runs.get_run(ctx, run_id)
        charts = explanation_charts(found.explanation, run.targets, Styles.of(ctx, run.project_id))
    return fragment("results/why.html", run_id=run_id, found=found, charts=charts)


@router.get("/runs/{run_id}/report")
def report_page(ctx: Ctx, run_id: str) -> HTMLResponse:
    return HTMLResponse(render_report(report(ctx, run_id), standalone=False))


def _about(results: StepView) -> dict[str, Any]:
    here = f"/runs/{results.run.id}/results/{results.step}"
    scope = urlencode({"target": results.target or "", "dataset_id": results.dataset_id or ""})
    return {"results": results, "here": here, "api": f"/api/v1{here}", "scope": scope}
