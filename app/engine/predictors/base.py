"""Fitted state as plain arrays, and the arithmetic that predicts from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from app.engine.rows import Column, Rows
from app.logs.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Estimate:
    values: Floats
    """Shape (rows, targets) for regression; otherwise (rows, classes), each row summing to 1."""
    chosen: Ints | None = None
    """Each row's class position, where the rule is not simply the most probable class."""
    spread: Floats | None = None
    """The model's own standard deviation of each value, where it has one."""

    @property
    def classes(self) -> Ints:
        return self.values.argmax(axis=1) if self.chosen is None else self.chosen


class Predictor(BaseModel, ABC):
    """All that a model needs from its algorithm once fitted; model files store exactly this.

    Fields are JSON values, NumPy arrays of numbers, other predictors, and lists and pydantic
    models of these. A subclass declares `kind: Literal[...]`, and checks shapes and indices in
    validators, because files are uploaded. Its module imports no learning library at the top:
    the web process opens models too.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    kind: str

    @abstractmethod
    def predict(self, rows: Rows) -> Estimate: ...

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        """Raises `ValueError` unless it takes these columns and has so many outputs."""


def require(holds: object, problem: str) -> None:
    """For validators and `Predictor.check`."""
    if not holds:
        raise ValueError(problem)
