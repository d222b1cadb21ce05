"""A weighted sum of products of the inputs' powers."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from app.engine.predictors.base import Estimate, Predictor, require
from app.engine.predictors.fields import array_of
from app.engine.predictors.linear import Linear
from app.engine.predictors.links import linked, linked_width
from app.engine.rows import Column, Rows
from app.logs.arrays import Ints

MAX_DEGREE = 8
BLOCK_CELLS = 2**17


class Polynomial(Predictor):
    kind: Literal["polynomial"] = "polynomial"
    powers: Annotated[Ints, array_of(np.int64, 2)]
    """Shape (terms, inputs)."""
    sum: Linear

    @model_validator(mode="after")
    def _terms_agree(self) -> Self:
        require(len(self.powers) == len(self.sum.weights) > 0, "each term needs a weight")
        require(0 <= self.powers.min() <= self.powers.max() <= MAX_DEGREE, "no such power")
        return self

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        require(self.powers.shape[1] == len(columns), "the terms take other inputs")
        scores = len(self.sum.intercept)
        require(linked_width(scores, self.sum.link) == outputs, "the outputs differ")

    def predict(self, rows: Rows) -> Estimate:
        factors = [np.arange(len(powers)).repeat(powers) for powers in self.powers]
        scores = np.empty((len(rows), len(self.sum.intercept)))
        size = max(BLOCK_CELLS // len(factors), 1024)
        for start in range(0, len(rows), size):
            x = np.ascontiguousarray(rows.x[start : start + size].T)
            terms = np.array([x[inputs].prod(axis=0) for inputs in factors])
            scores[start : start + size] = terms.T @ self.sum.weights + self.sum.intercept
        return Estimate(linked(scores, self.sum.link))
