"""Does ahead of a run what its first fit would otherwise wait for."""

import importlib

from app.discovery import modules_of

LIBRARIES = (
    "sklearn.discriminant_analysis",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "sklearn.naive_bayes",
    "sklearn.svm",
    "xgboost",
)


def warm_up() -> None:
    """Imports the learning libraries, and loads or compiles each module's numba code."""
    for library in LIBRARIES:
        importlib.import_module(library)
    for package in ("app.engine.kernels", "app.engine.estimators"):
        for module in modules_of(package):
            if hasattr(module, "warm_up"):
                module.warm_up()
