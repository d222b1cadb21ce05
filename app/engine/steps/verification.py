"""The verify score, which counts only rows that the model did not train on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.engine.models.model import Model
from app.engine.models.prediction import Prediction
from app.engine.recipe import Entry, Recipe
from app.engine.results import Method, Results, Role
from app.engine.samples.reports import remarks
from app.engine.samples.slots import Wells
from app.engine.samples.table import TableWriter
from app.engine.scoring.scores import Scorer
from app.engine.scoring.trace import Trace
from app.engine.steps.judging import UNSUPERVISED
from app.logs.arrays import Floats
from app.logs.curve import Curve

_TRACED: tuple[Role, ...] = "prediction", "p10", "p90"
_EXPLANATIONS: dict[Method, str] = {
    "blind_wells": "The final model is scored on wells that it never saw.",
    "other_depths": (
        "The final model is scored on rows that it never saw, but it trained on other depths of "
        "the same wells. Expect a new well to score lower."
    ),
}


class Verification:
    """Gathers predictions, a dataset at a time."""

    def __init__(self, model: Model, entries: Sequence[Entry], wells: Wells) -> None:
        self._model = model
        self._writer = TableWriter(model.design, entries, wells, inputs=False)
        self._values: dict[Role, list[Floats]] = defaultdict(list)
        self._truths: list[Curve] = []
        self._method: Method = "blind_wells"

    def add(self, prediction: Prediction) -> Results:
        model, sample = self._model, prediction.sample
        counted = sample.usable
        if model.targets:
            counted = counted & ~model.trained_on(sample)
        if counted.any() and model.spans_in(sample):
            self._method = "other_depths"
        for role in _TRACED:
            if role in prediction.values:
                self._values[role].append(prediction.values[role][counted])
        self._truths += [source.curve for _, source in sample.binding.answers if source]

        ledger, warnings = self._writer.add(sample, counted), remarks(sample)
        if shared := ledger.after_missing - ledger.used:
            warnings.append(
                f"{ledger.well}: {shared:,} of {ledger.after_missing:,} rows are in both Train and "
                "Verify, and do not count toward the verify score."
            )
        return Results(ledgers=[ledger], warnings=warnings)

    def scored(self, recipe: Recipe) -> tuple[Results, Trace | None]:
        if not self._writer.ledgers:
            return Results(), None
        design = self._model.design
        answers = tuple(v.naming(self._truths) if v.discrete else v for v in design.answers)
        design = design.model_copy(update={"answers": answers})
        table = replace(self._writer.table(), design=design)
        trace = table.trace(*map(np.concatenate, self._values.values()))

        explanation = _EXPLANATIONS[self._method] if design.targets else UNSUPERVISED
        if not len(table.y):
            explanation = "Every row was also a training row, so none is left to score."
        scorer = Scorer(design, "verify", self._method, explanation, recipe.costs, recipe.seed)
        wells = [ledger.well for ledger in table.ledgers]
        return scorer.results(trace, wells, np.array(self._model.baseline)), trace
