"""The Verify and Predict steps, a dataset at a time, so that a field need not fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.engine.curves import CurveMaker, free_names
from app.engine.judging import UNSUPERVISED
from app.engine.model import Model
from app.engine.monitor import Monitor
from app.engine.prediction import Prediction, predict
from app.engine.recipe import Entry, Interval, Recipe
from app.engine.results import Ledger, Method, Results, Role
from app.engine.samples.binding import repeats
from app.engine.samples.sample import Sample, blank_ledger
from app.engine.samples.slots import Wells
from app.engine.samples.table import Piece, SampleTable, left_out, remarks
from app.engine.scoring.scores import Scorer
from app.engine.scoring.trace import Trace
from app.logs.arrays import Floats
from app.logs.curve import Curve
from app.logs.dataset import Dataset
from app.logs.refusal import Refusal
from app.logs.well import Well

MOSTLY = 0.25
"""The share of flagged rows at which a well earns a warning."""

Write = Callable[[str, Sequence[Curve]], object]
"""Takes a dataset's id and its new curves, in the order of the step's `outputs`."""


def apply_model(model: Model, well: Well, dataset: Dataset) -> tuple[Curve, ...]:
    """The curves that Predict would add. A well's datasets need distinct ids."""
    sample = model.sample("predict", Entry(dataset_id=dataset.id), well, Interval()).checked()
    names = free_names(model, "predict", model.output, (c.array or c.name for c in dataset.curves))
    maker = CurveMaker(model, "predict", model.output, names)
    return tuple(curve for _, curve in maker.curves(predict(model, sample, model.output)))


@dataclass(frozen=True)
class Application:
    """One step's use of a model. A dataset that cannot be used is named, and the rest go on."""

    maker: CurveMaker
    interval: Interval
    wells: Wells
    write: Write
    monitor: Monitor

    def predict(self, entries: Sequence[Entry]) -> Results:
        reports = []
        for entry, well in self._each(entries, "Predicting"):
            ledger = blank_ledger("predict", entry, well)
            try:
                sample = self.maker.model.sample("predict", entry, well, self.interval)
                ledger = sample.ledger
                reports.append(self._written(self._predicted(sample.checked())))
                reports.append(Results(ledgers=[ledger], warnings=remarks(sample)))
            except Refusal as reason:
                reports.append(left_out(ledger, reason))
        return Results.joining(reports)

    def verify(self, entries: Sequence[Entry], recipe: Recipe) -> tuple[Results, Trace | None]:
        model, reports, checks = self.maker.model, [], []
        repeated = repeats(model.design, "verify", entries, self.wells)
        for at, (entry, well) in enumerate(self._each(entries, "Verifying")):
            ledger = blank_ledger("verify", entry, well)
            try:
                sample = model.sample("verify", entry, well, self.interval)
                ledger = sample.ledger
                prediction = self._predicted(sample.checked())
                reports.append(self._written_beside(prediction, entry))
            except Refusal as reason:
                reports.append(left_out(ledger, reason))
                continue
            if at in repeated:
                reports.append(Results(ledgers=[blank_ledger("verify", entry, well, repeated[at])]))
            else:
                checks.append(_Check.of(model, prediction))
                ledger = checks[-1].piece.ledger
                reports.append(
                    Results(ledgers=[ledger], warnings=remarks(sample) + _overlap(ledger))
                )
        if not checks:
            return Results.joining(reports), None
        scores, trace = _scored(model, checks, recipe)
        return Results.joining([*reports, scores]), trace

    def _each(self, entries: Sequence[Entry], doing: str) -> Iterator[tuple[Entry, Well]]:
        for at, entry in enumerate(entries):
            well = self.wells[entry.dataset_id]
            self.monitor.progress(at / len(entries), f"{doing} {well.name}")
            yield entry, well

    def _predicted(self, sample: Sample) -> Prediction:
        return predict(self.maker.model, sample, self.maker.output)

    def _written_beside(self, prediction: Prediction, entry: Entry) -> Results:
        """Verify scores at the target's depths, such as plugs, but writes at the dataset's own."""
        binding = prediction.sample.binding
        if binding.frame is binding.own:
            return self._written(prediction)
        shift = Results(shifts=[prediction.shift])
        try:
            sample = self.maker.model.sample(
                "predict", entry, binding.well, self.interval
            ).checked()
        except Refusal:
            return shift  # Such as described intervals, which can be scored but hold no curve.
        return self._written(replace(self._predicted(sample), shift=prediction.shift))

    def _written(self, prediction: Prediction) -> Results:
        made, shift = self.maker.curves(prediction), prediction.shift
        self.write(shift.dataset_id, [curve for _, curve in made])
        warnings = []
        if shift.extrapolated > MOSTLY:
            because = f", mostly in {', '.join(shift.responsible[:3])}" * bool(shift.responsible)
            warnings.append(
                f"{shift.well}: {shift.extrapolated:.0%} of the rows lie outside the training "
                f"data{because}."
            )
        return Results(outputs=[output for output, _ in made], shifts=[shift], warnings=warnings)


@dataclass(frozen=True, eq=False)
class _Check:
    """The rows of one dataset that count toward the verify score."""

    piece: Piece
    values: dict[Role, Floats]
    truths: list[Curve]
    blind: bool

    @classmethod
    def of(cls, model: Model, prediction: Prediction) -> "_Check":
        sample, well = prediction.sample, prediction.sample.binding.well
        counted = sample.usable
        if model.targets:
            counted = counted & ~model.trained_on(well, sample.metres)
        ledger = sample.ledger.model_copy(update={"used": int(counted.sum())})
        roles: tuple[Role, ...] = "prediction", "p10", "p90"
        return cls(
            Piece.of(replace(sample, x=[], ledger=ledger), counted),
            {role: values[counted] for role, values in prediction.values.items() if role in roles},
            [source.curve for _, source in sample.binding.answers if source],
            blind=not (counted.any() and model.spans_in(well)),
        )


def _overlap(ledger: Ledger) -> list[str]:
    shared = ledger.after_missing - ledger.used
    said = (
        f"{ledger.well}: {shared:,} of {ledger.after_missing:,} rows are in both Train and Verify, "
        "and do not count toward the verify score."
    )
    return [said] if shared else []


def _scored(model: Model, checks: Sequence[_Check], recipe: Recipe) -> tuple[Results, Trace]:
    truths = [curve for check in checks for curve in check.truths]
    answers = tuple(v.naming(truths) if v.discrete else v for v in model.design.answers)
    design = model.design.model_copy(update={"answers": answers})
    table = SampleTable.joining(design, [check.piece for check in checks])
    columns = (np.concatenate([c.values[role] for c in checks]) for role in checks[0].values)
    trace = table.trace(*columns)

    method: Method = "blind_wells"
    explanation = "The final model is scored on wells that it never saw."
    if not all(check.blind for check in checks):
        method = "other_depths"
        explanation = (
            "The final model is scored on rows that it never saw, but it trained on other depths "
            "of the same wells. Expect a new well to score lower."
        )
    if not model.targets:
        explanation = UNSUPERVISED
    elif not len(table.y):
        explanation = "Every row was also a training row, so none is left to score."
    scorer = Scorer(design, "verify", method, explanation, recipe.costs, recipe.seed)
    wells = [ledger.well for ledger in table.ledgers]
    return scorer.results(trace, wells, np.array(model.baseline)), trace
