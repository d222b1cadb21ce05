"""The Train step: from a recipe and its wells to a model and an honest score."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from app.engine.algorithms.base import Algorithm
from app.engine.fitting import Fit, Training
from app.engine.models.domain import Domain
from app.engine.models.model import Model, TrainedWell
from app.engine.monitor import Monitor
from app.engine.recipe import Recipe
from app.engine.results import Results
from app.engine.samples.design import Design, check_complete, supplies_of
from app.engine.samples.sample import draw
from app.engine.samples.slots import Wells
from app.engine.samples.table import SampleTable, TableWriter, build_table
from app.engine.scoring.folds import Folds, make_folds
from app.engine.scoring.trace import Trace
from app.engine.steps.judging import baseline_of, judge
from app.engine.steps.validation import fit_with_folds, training_on, watching
from app.engine.threads import allowed
from app.logs.colours import palette_colour
from app.logs.refusal import Refusal

WATCHED_DATASETS = 3


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    results: Results
    trace: Trace


def training_table(recipe: Recipe, wells: Wells, monitor: Monitor) -> tuple[SampleTable, Results]:
    """The rows that the recipe trains on, and a report on every dataset."""
    check_complete(recipe)
    entries = recipe.active("train")
    resolved = supplies_of(recipe, entries, wells)
    design = Design.supplied_by(recipe, resolved)
    # Clustering may have dropped its facies slot, which frees that curve for an input.
    resolved = resolved if design.answers else []
    table, report = build_table(design, entries, wells, recipe.intervals.train, monitor, resolved)
    table = table.sampled(recipe.preparation.max_rows, recipe.seed)
    order = {entry.dataset_id: at for at, entry in enumerate(entries)}
    ledgers = sorted(table.ledgers + report.ledgers, key=lambda ledger: order[ledger.dataset_id])
    return table, report.model_copy(update={"ledgers": ledgers})


def train(
    recipe: Recipe,
    wells: Wells,
    *,
    monitor: Monitor | None = None,
    threads: int | None = None,
    previous: Model | None = None,
) -> Trained:
    """`previous` is where a warm start begins. Folds never use it: it may have seen their wells."""
    algorithm, monitor = check_complete(recipe), monitor or Monitor()
    table, report = training_table(recipe, wells, monitor.part(0, 0.05))
    fitting = monitor.part(0.05, 0.92, "Fitting")
    whole = training_on(table, seed=recipe.seed, threads=threads or allowed(), monitor=fitting)
    _check(algorithm, whole)
    design = table.design.with_columns(whole.rows.columns, whole.targets)
    warnings = [algorithm.caution(int(table.usable.sum()), len(whole.rows.columns))]
    if starts_warm(recipe):
        if previous and (previous.inputs, previous.targets) == (design.columns, whole.targets):
            whole = replace(whole, previous=previous.predictor)
        else:
            warnings.append("No earlier model has these slots, so the fit started cold.")

    folds = None
    if design.targets:
        folds = make_folds(table.rows, table.usable, recipe.validation, recipe.seed)
        if not design.whole_wells and (unseen := _verify_rows(recipe, table, wells)):
            whole = watching(whole, unseen)
    fit, failure = fit_with_folds(algorithm, table, whole, folds)
    if failure or (folds is None and design.targets and recipe.validation.method != "off"):
        warnings.append(
            f"Cross-validation was not possible. {failure or 'There are too few rows.'}"
        )
    folds = folds if fit.held_out else None

    monitor.progress(0.92, "Scoring")
    usable = np.flatnonzero(table.usable)
    x = table.rows.x if table.usable.all() else table.rows.x[usable]
    domain, anchors = Domain.of(x, whole.rows.columns[: len(design.inputs)], recipe.seed)
    clusters = _clusters(design, fit, whole)
    model = Model(
        title=algorithm.title,
        algorithm=algorithm.model_dump(mode="json"),
        seed=recipe.seed,
        design=design,
        predictor=fit.predictor,
        findings=fit.findings,
        output=recipe.output,
        domain=domain,
        baseline=baseline_of(design, table.y).tolist(),
        wells=[
            TrainedWell(id=id, name=name, spans=spans, marks=table.marks[name].tolist())
            for (id, name), spans in table.spans.items()
        ],
        clusters={code: f"Cluster {code}" for code in clusters},
        colours={code: palette_colour(code - 1) for code in clusters},
    )
    table = replace(table, design=design, rows=whole.rows)
    band, results, trace = judge(model, recipe, table, folds, fit.held_out, usable[anchors])
    told = Results(
        warnings=[*filter(None, warnings), *fit.findings.warnings],
        findings=fit.findings,
        plotted=_plotted(whole, None if algorithm.validates_itself else folds),
        folds=folds.names if folds else [],
    )
    return Trained(
        model.model_copy(update={"band": band}), Results.joining([report, told, results]), trace
    )


def starts_warm(recipe: Recipe) -> bool:
    return bool(getattr(recipe.algorithm, "warm_start", False))


def _check(algorithm: Algorithm, whole: Training) -> None:
    for target in whole.targets:
        if target.codes and len(target.codes) == 1:
            only = target.labels.get(target.codes[0], target.codes[0])
            raise Refusal(
                f"{target.name} has only one class ({only}) in the training rows, and a classifier "
                "needs two. Add wells, or widen the zones and filters.",
                field="targets",
            )
    if len(whole.rows) < 2:
        raise Refusal("There is only one usable training row.", field="train")
    algorithm.check(whole.rows.columns, whole.targets)


def _verify_rows(recipe: Recipe, table: SampleTable, wells: Wells) -> SampleTable | None:
    """Some rows of wells that are in Verify and not in Train."""
    blind = [e for e in recipe.active("verify") if wells[e.dataset_id].name not in table.rows.wells]
    blind = blind[:WATCHED_DATASETS]
    writer = TableWriter(table.design, blind, wells)
    for entry in blind:
        with suppress(Refusal):  # Verify itself says what is wrong.
            well, interval = wells[entry.dataset_id], recipe.intervals.verify
            sample = draw(table.design, "verify", entry, well, interval).checked()
            writer.add(sample, sample.usable)
    return writer.table() if writer.ledgers else None


def _clusters(design: Design, fit: Fit, whole: Training) -> range:
    if design.targets:
        return range(0)
    return range(1, fit.predictor.predict(whole.rows.take(slice(1))).values.shape[1] + 1)


def _plotted(whole: Training, folds: Folds | None) -> str:
    if whole.validation:
        return f"The final model, validated on {', '.join(whole.validation[0].wells)}."
    if folds:
        return f"The first fold's model, validated on {', '.join(folds.names[0])}."
    return "The final model."
