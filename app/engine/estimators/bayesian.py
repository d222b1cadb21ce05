"""Linear regression with a posterior over its coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from app.engine.estimators.regressor import Regressor
from app.engine.estimators.serial import redundancy
from app.logs.arrays import Floats

_TINY = 1e-12


@dataclass(repr=False, eq=False)
class BayesianLinearRegressor(Regressor):
    """A normal prior on the slopes and a flat one on the intercept. Give it standardised data.

    The noise, and the prior's standard deviation unless `prior_scale` sets it, are those under
    which the data are most likely. With `serial`, rows are in depth order and count for less when
    their errors are correlated.

    Each target has a row of `coef_` (intercept first), a `covariance_` of those coefficients, and
    a `noise_` variance, `prior_scale_` and number of `independent_rows_`.
    """

    prior_scale: float | None = None
    serial: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, targets = self._examples(X, y)
        centre = x.mean(axis=0)
        x = x - centre
        strengths, axes = np.linalg.eigh(x.T @ x)
        # Axes along which the inputs never vary: the data say nothing, and the prior stands.
        strengths[strengths < _TINY * strengths.max()] = 0
        turned = x @ axes
        # From the mean and the slopes along `axes`, to the intercept and the inputs' slopes.
        back = np.block([[1, -centre @ axes], [np.zeros((len(axes), 1)), axes]])

        fits = [self._posterior(turned, strengths, target) for target in targets.T]
        means, variances, self.noise_, self.prior_scale_, self.independent_rows_ = map(
            np.array, zip(*fits, strict=True)
        )
        self.coef_ = means @ back.T
        self.covariance_ = (back * variances[:, None, :]) @ back.T
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._shaped(self._rows(X) @ self.coef_[:, 1:].T + self.coef_[:, 0])

    def _posterior(
        self, x: Floats, strengths: Floats, target: Floats
    ) -> tuple[Floats, Floats, float, float, float]:
        """MacKay's updates, on centred inputs whose columns are orthogonal."""
        y = target - target.mean()
        best = np.divide(y @ x, strengths, out=np.zeros(len(strengths)), where=strengths > 0)
        residuals = y - x @ best
        least, floor = float(residuals @ residuals), _TINY * float(y.var() or 1)
        worth = 1 / redundancy(residuals) if self.serial else 1.0
        rows = worth * len(y)

        noise = float(y.var()) + floor
        prior = noise if self.prior_scale is None else self.prior_scale**2
        for _ in range(300):
            kept = prior * worth * strengths / (prior * worth * strengths + noise)
            slopes = kept * best
            squares = least + strengths @ (best - slopes) ** 2
            before = (noise, prior)
            noise = max(worth * squares / max(rows - 1 - kept.sum(), 1), floor)
            if self.prior_scale is None:
                prior = max(slopes @ slopes / max(kept.sum(), _TINY), floor)
            if np.allclose((noise, prior), before, rtol=1e-9, atol=0):
                break
        variances = np.r_[noise / rows, 1 / (1 / prior + worth * strengths / noise)]
        return np.r_[target.mean(), slopes], variances, noise, prior**0.5, rows
