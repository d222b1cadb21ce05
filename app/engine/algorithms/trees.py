"""Decision trees and random forests."""

from typing import Any, Literal

from app.engine.algorithms.class_weights import ClassWeights, class_weights_parameter
from app.engine.algorithms.standardised import Estimated
from app.engine.fitting import Training
from app.engine.parameters import parameter
from app.engine.predictors.base import Predictor
from app.engine.predictors.grown import from_scikit_learn


class RandomForestClassification(Estimated):
    """Many trees that vote: accurate on facies with little tuning."""

    kind: Literal["random_forest_classification"] = "random_forest_classification"
    title = "Random Forest"
    task = "classification"
    group = "Trees"

    n_estimators: int = parameter(150, "Number of Trees", "Trees that vote.", ge=1, le=5000)
    class_weights: ClassWeights = class_weights_parameter()

    def build(self, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            self.n_estimators, min_impurity_decrease=0.0003, random_state=seed
        )

    def export(self, estimator: Any, training: Training) -> Predictor:
        return from_scikit_learn(estimator.estimators_, "shares")
