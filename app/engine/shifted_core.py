"""Tells a depth-shifted core dataset from the ones that it takes the place of."""

from app.logs.dataset import Dataset
from app.logs.well import Well


def original_id(dataset: Dataset) -> str:
    """The id of the dataset that this one's plugs were imported as."""
    copied = (curve.origin["original"] for curve in dataset.curves if "original" in curve.origin)
    return next(copied, dataset.id)


def superseded(well: Well) -> set[Dataset]:
    """Core whose plugs a later, shifted dataset holds too. Using both would count them twice."""
    cores = [dataset for dataset in well.datasets if dataset.kind == "core"]
    latest = {original_id(core): core for core in cores if original_id(core) != core.id}
    return {core for core in cores if latest.get(original_id(core), core) is not core}
