"""What our linear regressors share: scikit-learn's conventions for one target or several."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from app.logs.arrays import Floats


class LinearRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        values: Floats = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return values

    def _checked(self, X: Any, y: Any) -> tuple[Floats, Floats, bool]:
        """The inputs, a column for each target, and whether the target was given flat."""
        x, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        return x, y.reshape(len(y), -1).astype(np.float64, copy=False), y.ndim == 1

    def _fitted(self, weights: Floats, intercept: Floats, flat: bool) -> Self:
        self.coef_ = weights[:, 0] if flat else weights.T
        self.intercept_ = intercept[0] if flat else intercept
        return self
