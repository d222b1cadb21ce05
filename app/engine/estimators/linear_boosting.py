"""The linear booster that XGBoost calls gblinear, and is removing."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from app.engine.estimators.linear import LinearRegressor
from app.logs.arrays import Floats


class LinearBooster(LinearRegressor):
    """Each round moves the intercept, then each weight in turn, part of the way to its best value.

    The loss is half the mean squared error, plus `reg_alpha` times the weights' sizes and half of
    `reg_lambda` times their squares.
    """

    def __init__(
        self,
        *,
        n_estimators: int = 150,
        learning_rate: float = 0.1,
        reg_alpha: float = 0.0,
        reg_lambda: float = 0.0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.reg_alpha = reg_alpha
        self.reg_lambda = reg_lambda

    def fit(
        self, X: Any, y: Any, on_iteration: Callable[[int, Floats, Floats], None] | None = None
    ) -> Self:
        x, answers, flat = self._checked(X, y)
        # After these sums a round's cost does not depend on the number of rows.
        gram, moments = x.T @ x / len(x), x.T @ answers / len(x)
        means, mean_answer = x.mean(axis=0), answers.mean(axis=0)
        weights, intercept = np.zeros_like(moments), mean_answer.copy()
        for number in range(1, self.n_estimators + 1):
            intercept += self.learning_rate * (mean_answer - means @ weights - intercept)
            for at in np.flatnonzero(gram.diagonal() > 0):
                slope = moments[at] - gram[at] @ weights - means[at] * intercept
                pull = slope + gram[at, at] * weights[at]
                shrunk = np.sign(pull) * np.maximum(np.abs(pull) - self.reg_alpha, 0)
                best = shrunk / (gram[at, at] + self.reg_lambda)
                weights[at] += self.learning_rate * (best - weights[at])
            if on_iteration:
                on_iteration(number, weights, intercept)
        return self._fitted(weights, intercept, flat)
