"""A model: all it takes to prepare a new well, predict in it and say how far to trust that."""

from itertools import groupby
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, JsonValue, model_validator

from app.engine.algorithms.base import Task
from app.engine.costs import MAX_CLASSES
from app.engine.fitting import Findings
from app.engine.models.domain import Domain
from app.engine.models.equipping import equipped
from app.engine.models.uncertainty import Band
from app.engine.predictors.base import Predictor, require
from app.engine.recipe import Entry, Interval, Output, Step
from app.engine.rows import Column, Rows
from app.engine.samples.design import Design
from app.engine.samples.sample import Sample, draw
from app.engine.samples.table import Spans
from app.engine.samples.twins import marks_of, shared_depths
from app.engine.samples.zones import HAIR
from app.logs.arrays import Mask
from app.logs.well import Well


class TrainedWell(BaseModel, frozen=True, extra="forbid"):
    id: str
    name: str
    spans: Spans
    """The depths, in metres, of its training rows."""
    marks: list[int] = []
    """Hashes by which its samples are known under another name."""


class Model(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    title: str
    algorithm: dict[str, JsonValue]
    """The kind and parameters, as a record only: a model outlives its algorithm's declaration."""
    seed: int
    design: Design
    predictor: Predictor
    findings: Findings = Findings()
    output: Output = Output()
    domain: Domain
    band: Band | None = None
    baseline: list[float] = []
    """Each target's training mean, or its commonest class."""
    wells: list[TrainedWell] = []
    clusters: dict[int, str] = {}
    """The clusters' names by code. Code k is column k - 1 of an estimate."""
    colours: dict[int, Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]] = {}

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        targets = self.design.targets
        require(self.design.inputs, "it has no input")
        for variables in (self.design.inputs, self.design.answers):
            runs = [key for key, _ in groupby(variable.slot.key for variable in variables)]
            require(len(runs) == len(set(runs)), "a slot stands in it twice")
        if self.task == "regression":
            require(targets and not any(t.discrete for t in targets), "it has no continuous target")
        else:
            require(len(self.design.answers) <= 1, "it has too many targets")
            require(0 < len(self.codes) <= 50 * MAX_CLASSES, "it has no classes, or too many")
        require(len(self.baseline) == len(targets), "each target needs a baseline")
        self.domain.check(len(self.design.inputs))
        if self.band:
            self.band.check(self.domain, len(targets))
        self.predictor.check(self.inputs, len(self.codes) or len(targets))
        return self

    @property
    def task(self) -> Task:
        return self.design.task

    @property
    def inputs(self) -> tuple[Column, ...]:
        return self.design.columns

    @property
    def targets(self) -> tuple[Column, ...]:
        return tuple(variable.column for variable in self.design.targets)

    @property
    def codes(self) -> tuple[int, ...]:
        """The class of each column of an estimate. Empty for regression."""
        if self.task == "clustering":
            return tuple(range(1, len(self.clusters) + 1))
        return next((column.codes or () for column in self.targets), ())

    def sample(self, step: Step, entry: Entry, well: Well, interval: Interval) -> Sample:
        """A dataset prepared as the training data was."""
        return draw(self.design, step, *self.equip(entry, well), interval)

    def rows(self, well: Well, entry: Entry) -> tuple[Rows, Mask]:
        """The rows that the predictor can take, and which of the dataset's they are."""
        sample = self.sample("predict", entry, well, Interval())
        return sample.rows(sample.predictable), sample.predictable

    def equip(self, entry: Entry, well: Well) -> tuple[Entry, Well]:
        return equipped(self.design.inputs, entry, well)

    def spans_in(self, sample: Sample) -> Spans:
        """Where it trained in the sample's well, or on the same samples under another name."""
        well, marks = sample.binding.well, marks_of(sample)
        spans = []
        for trained in self.wells:
            if trained.name == well.name or (trained.id and trained.id == well.id):
                spans += trained.spans
            elif shared := shared_depths(marks, trained.marks):
                cut = [(max(top, shared[0]), min(base, shared[1])) for top, base in trained.spans]
                spans += [(top, base) for top, base in cut if top <= base]
        return spans

    def trained_on(self, sample: Sample) -> Mask:
        """Which of the sample's rows were training rows."""
        metres = sample.metres
        inside = np.zeros(len(metres), bool)
        for top, base in self.spans_in(sample):
            inside[slice(*np.searchsorted(metres, [top - HAIR, base + HAIR]))] = True
        return inside
