"""The parameter by which a classifier makes rare classes count for more."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from app.engine.fitting import Training
from app.engine.parameters import parameter
from app.logs.arrays import Floats

ClassWeights = (
    Literal["equal", "balanced"]
    | Annotated[dict[int, Annotated[float, Field(ge=1e-6, le=1e6)]], Field(max_length=1000)]
)


def class_weights_parameter() -> Any:
    return parameter(
        "equal",
        "Class Weights",
        "With equal, every row counts the same. With balanced, every class does, which finds more "
        "of the rare ones. Or give weights by class code; a class left out weighs 1.",
        widget="class_weights",
    )


def row_weights(weights: ClassWeights, training: Training) -> Floats | None:
    """Each training row's weight, averaging 1, or None when all are equal."""
    if weights == "equal":
        return None
    classes = training.y[:, 0].astype(np.int64)
    if isinstance(weights, dict):
        by_class = np.array([weights.get(code, 1.0) for code in training.targets[0].codes or ()])
    else:
        by_class = 1 / np.bincount(classes)
    by_row: Floats = by_class[classes] / by_class[classes].mean()
    return by_row
