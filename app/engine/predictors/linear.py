"""A weighted sum of the inputs."""

from typing import Literal, Self

from pydantic import model_validator

from app.engine.predictors.base import Estimate, Predictor, require
from app.engine.predictors.fields import Matrix, Vector
from app.engine.predictors.links import Link, linked, linked_width
from app.engine.rows import Column, Rows


class Linear(Predictor):
    kind: Literal["linear"] = "linear"
    weights: Matrix
    """Shape (inputs, scores)."""
    intercept: Vector
    link: Link = "identity"

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        require(self.weights.shape[1] == len(self.intercept), "each score needs an intercept")
        return self

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        require(len(self.weights) == len(columns), "each input needs a weight")
        require(linked_width(len(self.intercept), self.link) == outputs, "the outputs differ")

    def predict(self, rows: Rows) -> Estimate:
        return Estimate(linked(rows.x @ self.weights + self.intercept, self.link))
