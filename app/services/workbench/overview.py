"""A workbench in figures: its clusters, their log statistics, and how they match known facies."""

import numpy as np
from pydantic import BaseModel, Field

from app.engine.results import Contingency, Metrics
from app.engine.scoring.contingency import agreement, contingency
from app.engine.workbench.branches import Branch, branches
from app.logs.refusal import Refusal
from app.services.plots.chart import ClassStyle
from app.services.workbench.bench import Bench
from app.services.workbench.survey import Survey


class ClusterView(ClassStyle, frozen=True):
    nodes: list[int] = Field(description="Numbered row by row from 0.")
    samples: int


class Workbench(BaseModel):
    rows: int
    columns: int
    members: int = Field(description="How many maps vote, or 0 for a model of one map.")
    quantization_error: float | None = Field(description="In standard deviations, in training.")
    topographic_error: float | None = Field(description="Null for k-means and mixtures.")
    suggested_clusters: int | None
    samples: str = Field(description="Which samples the counts are of.")
    clusters: list[ClusterView]
    edits: list[str] = Field(description="Not yet saved, oldest first.")


class Tree(BaseModel):
    """The top of the dendrogram, as the `<node-tree>` element draws it."""

    title: str = "Dendrogram"
    note: str = "Click at a height to cut there"
    branches: list[Branch]
    colours: list[str | None] = Field(description="Of each branch that lies within one cluster.")
    cut: int | None = Field(description="The number of clusters, if they are a cut of the tree.")
    suggested: int | None


class Spread(BaseModel):
    least: float
    p10: float
    median: float
    p90: float
    greatest: float
    mean: float = Field(description="Geometric for a logarithmic input.")


class InputStatistics(BaseModel):
    name: str
    unit: str
    log: bool
    clusters: list[Spread | None] = Field(description="Null for a cluster with no sample here.")


class Comparison(BaseModel):
    table: Contingency
    facies: list[ClassStyle]
    metrics: Metrics


def overview(survey: Survey) -> Workbench:
    bench, hits = survey.bench, survey.hits
    nodes, labels = bench.map.nodes, bench.labels
    clusters = [
        ClusterView(
            **dict(style),
            nodes=np.flatnonzero(labels == at).tolist(),
            samples=int(hits[labels == at].sum()),
        )
        for at, style in enumerate(bench.classes)
    ]
    return Workbench(
        rows=nodes.weights.shape[0],
        columns=nodes.weights.shape[1],
        members=bench.map.members,
        quantization_error=nodes.quantization_error,
        topographic_error=nodes.topographic_error,
        suggested_clusters=bench.map.suggested,
        samples=survey.note,
        clusters=clusters,
        edits=bench.edits,
    )


def tree(bench: Bench) -> Tree | None:
    if (dendrogram := bench.map.nodes.dendrogram) is None:
        return None
    found, labels, classes = branches(dendrogram), bench.labels, bench.classes
    within = [np.unique(labels[branch.nodes]) for branch in found]
    is_cut = len({*zip(dendrogram.cut(len(classes)), labels, strict=True)}) == len(classes)
    return Tree(
        branches=found,
        colours=[classes[own[0]].colour if len(own) == 1 else None for own in within],
        cut=len(classes) if is_cut else None,
        suggested=bench.map.suggested,
    )


def statistics(survey: Survey) -> list[InputStatistics]:
    """Each continuous input in each cluster, in the curve's own unit."""
    of_sample = survey.bench.labels[survey.nodes]
    members = [np.flatnonzero(of_sample == at) for at in range(len(survey.bench.classes))]
    found = []
    for at, variable in enumerate(survey.bench.model.design.inputs):
        if variable.discrete:
            continue
        values, column = survey.input(at).values, variable.column
        spreads: list[Spread | None] = [None] * len(members)
        for cluster, rows in enumerate(members):
            if len(rows):
                figures = [*np.percentile(values[rows], [0, 10, 50, 90, 100]), values[rows].mean()]
                restored = variable.restored(np.array(figures))
                spreads[cluster] = Spread(**dict(zip(Spread.model_fields, restored, strict=True)))
        log = column.transform == "log10"
        found.append(InputStatistics(name=column.name, unit=column.unit, log=log, clusters=spreads))
    return found


def comparison(survey: Survey, curve: str | None = None) -> Comparison:
    """Against the facies known from training, or against any curve of classes."""
    reading = survey.curve(curve) if curve else survey.facies()
    column = reading.variable.column
    if not reading.variable.discrete:
        raise Refusal(f"{column.name} is not a curve of classes.", field="curve")
    styles = survey.bench.styles.classes(reading.codes(), column.labels, column.family)
    names = {style.code: style.name for style in styles}
    table = contingency(reading.values, survey.bench.codes_at(reading.nodes), names, column.name)
    assert table, "a reading has samples"
    return Comparison(table=table, facies=styles, metrics=agreement(table))
