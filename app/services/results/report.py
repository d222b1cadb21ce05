"""What a run's report holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from app.engine.recipe import Filter, Recipe, Rule, Slot
from app.logs.refusal import Refusal
from app.services import runs
from app.services.context import Context
from app.services.plots.chart import Chart
from app.services.plots.log_plot import LogPlot
from app.services.projects import Project, get_project
from app.services.results.fit_charts import convergence_charts, explanation_charts
from app.services.results.logs import plot_result
from app.services.results.step import ChartKind, Focus, StepView

MOST_TARGETS = 4
MOST_LOGS = 3


@dataclass(frozen=True)
class Section:
    """One target in one step."""

    results: StepView
    spec: runs.RunSteps
    charts: list[Chart]
    logs: list[LogPlot]

    def choices(self) -> list[tuple[str, str]]:
        """Each filter and each set of curves that was read, with the datasets that have it."""
        view, having = self.results, defaultdict(list)
        filters = {entry.dataset_id: entry.filter for entry in self.spec.recipe.active(view.step)}
        for dataset in view.datasets:
            binding = self.spec.binding(view.ctx.store.blobs, view.model, view.step, dataset.id)
            read = (curve.array or curve.name for _, curve in binding.sources)
            having["Curves", ", ".join(dict.fromkeys(read))].append(dataset.name)
            having["Filter", in_words(filters[dataset.id] or Filter()) or "None"].append(
                dataset.name
            )
        return [
            (label, said if len(some) == len(view.datasets) else f"{said}: in {', '.join(some)}")
            for (label, said), some in sorted(having.items())
        ]


@dataclass(frozen=True)
class Report:
    project: Project
    run: runs.Run
    spec: runs.RunSteps
    sections: list[Section]
    convergence: list[Chart]
    explanation: list[Chart]

    @property
    def recipe(self) -> Recipe:
        return self.spec.recipe


def report(ctx: Context, run_id: str) -> Report:
    run, spec = runs.get_run(ctx, run_id), runs.run_spec(ctx, run_id)
    if run.status != "succeeded":
        raise Refusal(f"Only a run that has succeeded has a report. This one is {run.status}.")
    firsts = [StepView.of(ctx, run, step, Focus()) for step in run.steps]
    sections = [
        _section(replace(first, target=target), spec)
        for first in firsts
        for target in _targets(first)
    ]
    found, why = runs.explanation(ctx, run_id), []
    if found and found.explanation:
        why = explanation_charts(found.explanation, run.targets, firsts[0].styles)
    project = get_project(ctx, run.project_id)
    return Report(project, run, spec, sections, convergence_charts(run.convergence), why)


def in_words(part: Filter | Rule) -> str:
    """A filter as a petrophysicist would write it, without its inactive parts."""
    if isinstance(part, Rule):
        value = f"{part.value:.15g}" if isinstance(part.value, float) else f"“{part.value}”"
        return f"{part.curve} {part.cmp} {part.other or value}" if part.active else ""
    said = [(each, words) for each in part.rules if part.active and (words := in_words(each))]
    nested = len(said) > 1
    return f" {part.op.upper()} ".join(
        f"({words})" if nested and isinstance(each, Filter) else words for each, words in said
    )


def _targets(first: StepView) -> Sequence[str | None]:
    """One for each slot: an array's bins share a section."""
    slots: dict[Slot, str] = {}
    for name, variable in zip(first.targets, first.model.design.targets, strict=False):
        slots.setdefault(variable.slot, name)
    return [*slots.values()][:MOST_TARGETS] or [None]


def _section(view: StepView, spec: runs.RunSteps) -> Section:
    charted = view.run.task == "regression" and view.pooled and view.pooled.rows
    charts = [view.chart(kind) for kind in get_args(ChartKind)] if charted else []
    shown = view.datasets[:MOST_LOGS]
    return Section(view, spec, charts, [plot_result(view, each.id) for each in shown])
