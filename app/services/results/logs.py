"""A dataset's inputs, target and result in a log plot, with the samples that the run used."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from app.engine.samples.alignment import nearest
from app.engine.samples.binding import Binding, bind
from app.engine.samples.slots import Source
from app.engine.samples.variable import Variable
from app.logs.arrays import Floats
from app.logs.curve import Curve
from app.services import runs
from app.services.context import NotFound
from app.services.loading import load_datasets
from app.services.plots.log_plot import LogPlot
from app.services.plots.panels import Panel, log_plot
from app.services.results.step import StepView, rows_of


def plot_result(view: StepView) -> LogPlot:
    """Of the view's dataset, or else the step's first."""
    if not view.datasets:
        raise NotFound(f"This run has no results of a {view.step.title()} step.")
    spec, dataset_id = runs.run_spec(view.ctx, view.run.id), view.dataset_id or view.datasets[0].id
    entry = next(e for e in spec.recipe.active(view.step) if e.dataset_id == dataset_id)
    stored = next(well for well in spec.wells if any(d.id == dataset_id for d in well.datasets))
    well = view.model.equip(entry, stored.open(view.ctx.store.blobs))
    binding = bind(view.model.design, view.step, entry, well)

    panel = Panel(well, binding.own, view.styles)
    shown = (s for variable, s in binding.inputs if s and variable.slot.by not in ("depth", "zone"))
    panel.add_standard(shown)
    # All the bins of an array target are shown together.
    chosen = binding.answers[view.position : view.position + 1]
    answers = [
        (at, v, s) for at, (v, s) in enumerate(binding.answers) if v.slot == chosen[0][0].slot
    ]
    measured = [source for _, _, source in answers if source]
    traced = view.trace is not None and dataset_id in view.trace.dataset_ids
    if (
        traced
        and measured
        and spec.recipe.preparation.lumping
        and view.run.task == "classification"
    ):
        measured = list(_traced(view, binding, "measured", 0, answers[0][1]))
    results = _written(view, dataset_id, {variable.column.name for _, variable, _ in answers})
    if traced and not results:
        columns = [(at, v) for at, v, _ in answers] if view.run.targets else [(0, None)]
        roles = ("predicted",) if len(columns) > 1 else ("predicted", "p10", "p90")
        results = [
            s for role in roles for at, v in columns for s in _traced(view, binding, role, at, v)
        ]
    panel.add_result(measured, results)
    return log_plot([panel], spec.recipe.intervals.of(view.step).zone_set)


def _written(view: StepView, dataset_id: str, targets: set[str]) -> list[Source]:
    """The curves that the step wrote for these targets, unless they have been deleted since."""

    def wanted(curve: Curve) -> bool:
        origin = curve.origin
        if (origin.get("run"), origin.get("stage")) != (view.run.id, view.step):
            return False
        return (
            not view.run.targets or origin["target"] in targets or origin["role"] == "extrapolation"
        )

    with suppress(NotFound):
        ((_, dataset),) = load_datasets(view.ctx, view.run.project_id, [dataset_id])
        return [Source(dataset, curve) for curve in dataset.curves if wanted(curve)]
    return []


def _traced(
    view: StepView, binding: Binding, role: str, at: int, variable: Variable | None
) -> Iterator[Source]:
    """One column of the trace, if it has that, as a curve on the depths where it was scored."""
    column: Floats | None = getattr(view.trace, role)
    if view.trace is None or column is None:
        return
    rows, depth = rows_of(view.trace, binding.own.id), binding.frame.depth.values
    values = np.full(len(depth), np.nan)
    values[nearest(depth, view.trace.depth[rows])] = column[rows, at]
    if variable is None:
        curve = replace(view.clusters(), samples=values)
    else:
        held_out = view.pooled is not None and view.pooled.method != "training_rows"
        made = variable.column.name if role == "measured" else "Held out" if held_out else "Fitted"
        curve = Curve(
            made,
            values,
            variable.column.unit,
            family=variable.column.family,
            discrete=variable.discrete,
            labels=variable.column.labels,
            array=made if variable.slot.by == "array" else None,
        )
    origin = {**curve.origin, "role": "prediction" if role == "predicted" else role}
    yield Source(binding.frame, replace(curve, origin=origin))
