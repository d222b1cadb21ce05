"""A line with a posterior, which is less sure the further it is from its training rows."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from app.engine.predictors.base import Estimate, Predictor, require
from app.engine.predictors.fields import Matrix, Vector, array_of
from app.engine.rows import Column, Rows
from app.logs.arrays import Floats


class BayesianLine(Predictor):
    kind: Literal["bayesian_line"] = "bayesian_line"
    coefficients: Matrix
    """Shape (targets, 1 + inputs), intercepts first."""
    covariance: Annotated[Floats, array_of(np.float64, 3)]
    """Of each target's coefficients."""
    noise: Vector
    """Each target's variance about its line."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        targets, size = self.coefficients.shape
        require(self.covariance.shape == (targets, size, size), "each line needs a covariance")
        require(len(self.noise) == targets and (self.noise >= 0).all(), "each line needs a noise")
        return self

    def check(self, columns: tuple[Column, ...], outputs: int) -> None:
        require(self.coefficients.shape == (outputs, len(columns) + 1), "the lines do not fit")

    def predict(self, rows: Rows) -> Estimate:
        design = np.column_stack([np.ones(len(rows)), rows.x])
        doubt = [np.einsum("ij,ij->i", design @ each, design) for each in self.covariance]
        variance = np.maximum(np.column_stack(doubt), 0) + self.noise
        return Estimate(design @ self.coefficients.T, spread=np.sqrt(variance))
