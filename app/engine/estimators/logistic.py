"""Logistic regression of each class against the rest."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.callback import FitCallback
from sklearn.linear_model import LogisticRegression
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from app.engine.predictors.links import linked
from app.engine.threads import side_by_side
from app.logs.arrays import Floats


class _Path(FitCallback):
    """Keeps the coefficients at the start of each iteration."""

    def __init__(self) -> None:
        self._steps: list[Floats] = []

    def after(self, iterations: int) -> Floats:
        return self._steps[min(iterations, len(self._steps) - 1)]

    def on_fit_task_begin(
        self, estimator: Any, context: Any, *, fitted_estimator: Any = None
    ) -> None:
        if context.task_name == "lbfgs-iter":
            self._steps.append(np.append(fitted_estimator.coef_, fitted_estimator.intercept_))

    def on_fit_task_end(self, estimator: Any, context: Any) -> bool:
        return False


class LogisticPerClass(ClassifierMixin, BaseEstimator):
    """Fits the classes side by side, and scales their probabilities to sum to 1.

    scikit-learn is dropping liblinear. What set it apart is that it penalises the intercept like
    a weight, so that `solver` minimises the same loss by Newton's method.
    """

    def __init__(
        self,
        *,
        C: float = 20.0,
        solver: str = "lbfgs",
        max_iter: int = 10_000,
        tol: float = 1e-4,
        random_state: int | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.C = C
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        on_progress: Callable[[float], None] | None = None,
        on_iteration: Callable[[int, Floats, Floats], None] | None = None,
    ) -> Self:
        """Once all classes are fitted, `on_iteration` hears their weights (inputs, scores) and
        intercepts after each step. Only lbfgs tells them."""
        x, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        like_liblinear = self.solver == "liblinear"
        if like_liblinear:
            x = np.column_stack([x, np.ones(len(x))])

        # scikit-learn 1.10 replaces C with its inverse.
        inverse = "alpha" in LogisticRegression().get_params()
        strength = {"alpha": 1 / self.C} if inverse else {"C": self.C}

        def against_the_rest(label: object) -> Any:
            model = LogisticRegression(
                solver="newton-cholesky" if like_liblinear else self.solver,
                fit_intercept=not like_liblinear,
                max_iter=self.max_iter,
                tol=self.tol,
                random_state=self.random_state,
                **strength,
            )
            if on_iteration and self.solver == "lbfgs":
                model.set_callbacks(paths[label])
            return model.fit(x, y == label, sample_weight=sample_weight)

        scored = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        fits, paths = [], {label: _Path() for label in scored}
        for fit in side_by_side(against_the_rest, scored, self.n_jobs):
            fits.append(fit)
            if on_progress:
                on_progress(len(fits) / len(scored))
        found = np.array([[*fit.coef_[0], *fit.intercept_] for fit in fits])
        self.coef_, self.intercept_ = found[:, : self.n_features_in_], found[:, self.n_features_in_]
        self.n_iter_ = max(int(fit.n_iter_.max()) for fit in fits)
        if on_iteration and self.solver == "lbfgs":
            for number in range(1, self.n_iter_ + 1):
                then = np.array([path.after(number) for path in paths.values()])
                on_iteration(number, then[:, :-1].T, then[:, -1])
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        scores = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return linked(scores, "logistic")

    def predict(self, X: Any) -> Any:
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]
