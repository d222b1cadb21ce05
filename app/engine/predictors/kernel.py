"""Support vector machines, predicted by matrix products on tiles that stay in the cache."""

from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from app.engine.predictors.base import Estimate, Predictor, require
from app.engine.predictors.fields import Indices, Matrix, Vector
from app.engine.rows import Column, Rows
from app.engine.threads import in_blocks, serial_algebra
from app.logs.arrays import Floats

KernelName = Literal["rbf", "linear", "poly", "sigmoid"]
MAX_DEGREE = 10
TILE_ROWS, TILE_VECTORS = 256, 256


class Expansion(BaseModel, frozen=True, extra="forbid"):
    """Weighted sums of a kernel between a row and the support vectors."""

    kernel: KernelName
    gamma: FiniteFloat = Field(gt=0)
    degree: int = Field(ge=1, le=MAX_DEGREE)
    vectors: Matrix
    weights: Matrix
    """Shape (vectors, sums)."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        require(len(self.vectors) == len(self.weights), "each support vector needs weights")
        return self

    @cached_property
    def _factors(self) -> Floats:
        """With these, one product gives the kernel's argument: for rbf, -γ|x - v|²."""
        v = self.vectors
        if self.kernel == "rbf":
            v = np.column_stack([2 * v, -np.ones(len(v)), -np.square(v).sum(axis=1)])
        return v if self.kernel == "linear" else self.gamma * v

    def sums(self, x: Floats, first: int, last: int) -> Floats:
        """Over the vectors from `first` up to `last`. Shape (rows, sums)."""
        if self.kernel == "rbf":
            x = np.column_stack([x, np.square(x).sum(axis=1), np.ones(len(x))])
        across = np.ascontiguousarray(x.T)
        sums = np.zeros((self.weights.shape[1], len(x)))
        space = np.empty((TILE_VECTORS, len(x)))
        for start in range(first, last, TILE_VECTORS):
            some = slice(start, min(start + TILE_VECTORS, last))
            tile = np.matmul(self._factors[some], across, out=space[: some.stop - start])
            if self.kernel == "rbf":
                np.exp(tile, out=tile)
            elif self.kernel == "sigmoid":
                np.tanh(tile, out=tile)
            elif self.kernel == "poly":
                base = tile.copy()
                for _ in range(self.degree - 1):
                    tile *= base
            sums += self.weights[some].T @ tile
        return sums.T


class KernelRegressor(Predictor):
    kind: Literal["kernel_regressor"] = "kernel_regressor"
    expansion: Expansion
    intercept: Vector

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        require(self.expansion.vectors.shape[1] == len(columns), "the vectors have other inputs")
        require(
            self.expansion.weights.shape[1] == len(self.intercept) == outputs, "the outputs differ"
        )

    def predict(self, rows: Rows) -> Estimate:
        values = np.tile(self.intercept, (len(rows), 1))

        def add(block: slice) -> None:
            values[block] += self.expansion.sums(rows.x[block], 0, len(self.expansion.vectors))

        with serial_algebra:
            in_blocks(add, len(rows), TILE_ROWS)
        return Estimate(values)


class KernelClassifier(Predictor):
    """A contest between each pair of classes; the class that wins most is chosen.

    As in LIBSVM, the vectors are grouped by class, and have a weight against each other class.
    """

    kind: Literal["kernel_classifier"] = "kernel_classifier"
    expansion: Expansion
    bounds: Indices
    """Where each class's vectors begin, and where the last one's end."""
    intercept: Vector
    """For the pairs (0, 1), (0, 2), ... (1, 2), ..."""
    slope: FiniteFloat = Field(2.0, gt=0)
    """The log odds of a contest per unit of its margin."""

    @model_validator(mode="after")
    def _classes_agree(self) -> Self:
        classes, (vectors, rivals) = len(self.bounds) - 1, self.expansion.weights.shape
        require(classes == rivals + 1 > 1, "each vector needs a weight against each other class")
        require(len(self.intercept) == classes * rivals // 2, "each pair needs an intercept")
        require(self.bounds[0] == 0 and self.bounds[-1] == vectors, "each vector needs a class")
        require((self.bounds[:-1] <= self.bounds[1:]).all(), "the classes are out of order")
        return self

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        require(self.expansion.vectors.shape[1] == len(columns), "the vectors have other inputs")
        require(len(self.bounds) - 1 == outputs, "the classes differ")

    def margins(self, x: Floats) -> Floats:
        """Shape (rows, classes, classes): by how much each class beats each other."""
        sums = np.stack([self.expansion.sums(x, *ends) for ends in pairwise(self.bounds)], axis=1)
        first, second = np.triu_indices(len(self.bounds) - 1, 1)
        margins = np.zeros((len(x), sums.shape[1], sums.shape[1]))
        margins[:, first, second] = (
            sums[:, first, second - 1] + sums[:, second, first] + self.intercept
        )
        return margins - margins.transpose(0, 2, 1)

    def predict(self, rows: Rows) -> Estimate:
        values, chosen = np.empty((len(rows), len(self.bounds) - 1)), np.empty(len(rows), np.int64)

        def vote(block: slice) -> None:
            margins = self.margins(rows.x[block])
            chosen[block] = (margins > 0).sum(axis=2).argmax(axis=1)
            values[block] = coupled(self.slope * margins)

        with serial_algebra:
            in_blocks(vote, len(rows), TILE_ROWS)
        return Estimate(values, chosen)


def coupled(log_odds: Floats) -> Floats:
    """Class probabilities from each pair's log odds: 1 / p(i) is the sum of p(j) / p(i)."""
    shares = 1 / np.exp(-log_odds.clip(-500, 500)).sum(axis=2)
    probabilities: Floats = shares / shares.sum(axis=1, keepdims=True)
    return probabilities
