"""The workbench page: the map at the left, and one view of its clusters at the right."""

import zlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import Field

from app.http.dependencies import Ctx
from app.logs.refusal import Refusal
from app.services.context import NotFound
from app.services.plots.choices import dataset_choices
from app.services.workbench import node_maps, overview
from app.services.workbench.bench import open_bench
from app.services.workbench.editing import edited_name
from app.services.workbench.sample_plots import cross_plot_axes
from app.services.workbench.survey import Scope, Survey, survey
from app.web.rendering import fragment, page

router = APIRouter()

MOST_PLANES = 40


class WorkbenchQuery(Scope):
    view: Literal["clusters", "planes", "logs", "statistics", "facies"] = "clusters"
    layer: str = Field("clusters", max_length=206)
    glyphs: node_maps.GlyphKind | None = None
    x: str | None = None
    y: str | None = None
    facies: str | None = Field(None, max_length=200)


@router.get("/models/{model_id}/workbench")
def workbench_page(
    ctx: Ctx, model_id: str, query: Annotated[WorkbenchQuery, Query()]
) -> HTMLResponse:
    bench, problems = open_bench(ctx, model_id, query.member), {}
    try:
        found = survey(ctx, bench, query.dataset_id)
    except Refusal as refusal:
        lost = isinstance(refusal, NotFound)
        problems["samples"] = f"{refusal} {'' if lost else 'It cannot be put on the map.'}"
        found, query.dataset_id = survey(ctx, bench, None), None
    try:
        map = node_maps.node_map(found, query.layer, query.glyphs)
    except Refusal as refusal:
        problems["map"], query.layer = f"{refusal}", "clusters"
        map = node_maps.node_map(found, query.layer, query.glyphs)
    try:
        view = _view(found, query)
    except Refusal as refusal:
        problems["view"], view = f"{refusal}", {}
    chosen = [query.dataset_id] if query.dataset_id else []
    return page(
        ctx,
        "workbench/page.html",
        bench.record.project_id,
        section="models",
        query=query,
        model=bench.record,
        clustering=bench.clustering,
        api=f"/api/v1/models/{model_id}/workbench",
        workbench=overview.overview(found),
        map=map,
        layers=node_maps.layers(found),
        curves=found.curves(),
        datasets=dataset_choices(ctx, bench.record.project_id, chosen, "").items,
        problems=problems,
        **view,
    )


@router.get("/models/{model_id}/workbench/save")
def save_dialog(ctx: Ctx, model_id: str) -> HTMLResponse:
    bench = open_bench(ctx, model_id)
    name = edited_name(bench.record.name)
    return fragment("workbench/save.html", model=bench.record, name=name, edits=bench.edits)


def _view(found: Survey, query: WorkbenchQuery) -> dict[str, Any]:
    match query.view:
        case "clusters":
            return {"tree": overview.tree(found.bench)}
        case "planes":
            layers = [layer for layer in node_maps.layers(found) if layer != "clusters"]
            planes = (node_maps.node_map(found, layer) for layer in layers[:MOST_PLANES])
            return {"planes": [plane.model_copy(update={"note": ""}) for plane in planes]}
        case "statistics":
            statistics = overview.statistics(found)
            return {"statistics": statistics, "bars": [_bars(each) for each in statistics]}
        case "facies":
            return {"comparison": overview.comparison(found, query.facies)}
        case "logs":
            names = [variable.column.name for variable in found.bench.model.design.inputs]
            x, y = (names[at] for at in cross_plot_axes(found, query.x, query.y))
            scope = query.model_dump(include={*Scope.model_fields}, exclude_none=True)
            # A mark of the draft, so that an edit has both plots fetched again.
            scope["draft"] = zlib.crc32(found.bench.grouping.model_dump_json().encode())
            return {"inputs": names, "x": x, "y": y, "scope": urlencode(scope)}


def _bars(statistics: overview.InputStatistics) -> list[Sequence[float] | None]:
    """Each cluster's P10, median and P90 as percentages of the range that they all span."""
    figures = np.array(
        [(s.p10, s.median, s.p90) if s else (np.nan,) * 3 for s in statistics.clusters]
    )
    figures = np.log10(figures) if statistics.log else figures
    low, high = np.fmin.reduce(figures, axis=None), np.fmax.reduce(figures, axis=None)
    return list((100 * (figures - low) / (high - low or 1)).round(1).tolist())
