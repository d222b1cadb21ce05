"""The log plot and cross-plot of the workbench, with each sample's node for highlighting."""

import numpy as np
from pydantic import BaseModel, Field

from app.engine.samples.slots import Source
from app.logs.curve import Curve
from app.logs.refusal import Refusal
from app.services.plots.chart import Axis, Chart, Series, numbers, thin, thinning_note
from app.services.plots.log_plot import LogPlot
from app.services.plots.panels import Panel, log_plot
from app.services.workbench.survey import Survey

_MOST_CURVES = 12
_USUAL_AXES = ("Neutron Porosity", "Bulk Density")


class NodeLog(BaseModel):
    plot: LogPlot
    nodes: list[int] = Field(description="For each of the well's first `depths`; -1 for none.")


class NodeChart(BaseModel):
    plot: Chart
    nodes: list[int] = Field(description="For each point.")


def node_log(survey: Survey) -> NodeLog:
    """The survey's first dataset: its clusters, then its facies and inputs."""
    if not survey.samples:
        raise Refusal("Choose a dataset to see its logs.", field="dataset_id")
    bench, sample, kept = survey.bench, survey.samples[0], survey.kept[0]
    nodes, codes = np.full(len(kept), -1), np.full(len(kept), np.nan)
    nodes[kept] = bench.map.winners(sample.rows(kept))
    codes[kept] = bench.codes_at(nodes[kept])

    binding = sample.binding
    panel = Panel(binding.well, binding.frame, bench.styles)
    clusters = Curve("Cluster" if bench.clustering else "Class", codes, discrete=True)
    panel.add_standard([Source(binding.frame, clusters)])
    panel.tracks[0].classes = bench.classes
    panel.add_standard(source for _, source in binding.answers if source)
    logged = [
        source for variable, source in binding.inputs if source and variable.slot.by != "depth"
    ]
    panel.add_standard(logged[:_MOST_CURVES])
    return NodeLog(plot=log_plot([panel]), nodes=nodes.tolist())


def cross_plot_axes(survey: Survey, x: str | None, y: str | None) -> tuple[int, int]:
    """The positions of two inputs, by name. Left out, neutron and density or else the first."""
    columns = [variable.column for variable in survey.bench.model.design.inputs]
    names, families = [c.name for c in columns], [c.family for c in columns]
    usual = [families.index(family) for family in _USUAL_AXES if family in families]
    usual = usual if len(usual) == 2 else [0, min(1, len(columns) - 1)]
    for field, name in {"x": x, "y": y}.items():
        if name and name not in names:
            raise Refusal(f"The model has no input named {name}.", field=field)
    return names.index(x) if x else usual[0], names.index(y) if y else usual[1]


def node_cross_plot(survey: Survey, x: str | None, y: str | None) -> NodeChart:
    across, up = (survey.input(at) for at in cross_plot_axes(survey, x, y))
    rows = thin(across.values, up.values)
    xs, ys = (numbers(each.variable.restored(each.values[rows])) for each in (across, up))
    shade = numbers(survey.bench.codes_at(survey.nodes[rows]))
    chart = Chart(
        title=f"{up.variable.column.name} against {across.variable.column.name}",
        x=Axis.of(across.variable.column),
        y=Axis.of(up.variable.column),
        series=[Series(kind="points", x=xs, y=ys, shade=shade)],
        classes=survey.bench.classes,
        note=thinning_note(len(rows), len(survey.nodes)),
    )
    chart.y.reverse = up.variable.column.family == "Bulk Density"
    return NodeChart(plot=chart, nodes=survey.nodes[rows].tolist())
