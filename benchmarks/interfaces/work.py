"""What is to be done, whatever the interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Learning = Literal["sonic", "facies", "clusters"]

TARGET, INPUTS = "DTC", ["GR", "RHOB", "NPHI", "RDEP"]
MOST_TRAINED = 18
FACIES_ROUNDS, CLUSTERS = 50, 8
FORMULA = "(2.65 - RHOB) / 1.65"


@dataclass(frozen=True)
class Work:
    """Models learn from the first wells, with five well folds, and predict in all."""

    paths: Sequence[Path]
    out: Path
    facies: str = "FACIES"
    trained: int = MOST_TRAINED

    def recipe(self, learning: Learning, datasets: Sequence[str]) -> dict[str, Any]:
        targets, algorithm = {
            "sonic": ([TARGET], {"kind": "xgboost_regression"}),
            "facies": (
                [self.facies],
                {"kind": "xgboost_classification", "n_estimators": FACIES_ROUNDS},
            ),
            "clusters": ([], {"kind": "kmeans_clustering", "n_clusters": CLUSTERS}),
        }[learning]
        return {
            "targets": [{"value": name} for name in targets],
            "inputs": [{"value": name} for name in INPUTS],
            "train": [{"dataset_id": dataset} for dataset in datasets[: self.trained]],
            "predict": [{"dataset_id": dataset} for dataset in datasets],
            "algorithm": algorithm,
        }
