"""The numerics we write, as scikit-learn estimators.

Each is imported on first use, because a saved model needs the kernels here but not scikit-learn.
"""

import importlib
from typing import Any

_MODULES = {
    "BayesianLinearRegressor": "bayesian",
    "FormulaRegressor": "nonlinear",
    "HierarchicalRegressor": "hierarchical",
    "NetworkClassifier": "network",
    "NetworkRegressor": "network",
    "SelfOrganizingMap": "som",
    "SupervisedMap": "som_supervised",
    "DistributedMaps": "som_ensembles",
    "BaggedMaps": "som_ensembles",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
