"""Gradient boosting by XGBoost."""

from typing import Any, Literal

from app.engine.algorithms.standardised import Estimated
from app.engine.fitting import Training
from app.engine.parameters import parameter
from app.engine.predictors.base import Predictor
from app.engine.predictors.grown import from_xgboost


class XGBoostRegression(Estimated):
    """Trees that each correct the last: accurate and fast, and the usual first choice."""

    kind: Literal["xgboost_regression"] = "xgboost_regression"
    title = "XGBoost"
    task = "regression"
    group = "Trees"

    n_estimators: int = parameter(
        150, "Number of Estimators", "Rounds of boosting.", ge=1, le=10_000
    )
    max_depth: int = parameter(5, "Max Depth", "Levels in a tree.", ge=0, le=30)

    def build(self, seed: int) -> Any:
        from xgboost import XGBRegressor

        return XGBRegressor(
            n_estimators=self.n_estimators,
            max_depth=self.max_depth,
            learning_rate=0.1,
            random_state=seed,
        )

    def export(self, estimator: Any, training: Training) -> Predictor:
        return from_xgboost(estimator.get_booster(), "identity")
