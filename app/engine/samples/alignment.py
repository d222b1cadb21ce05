"""Brings a curve to the depths of another dataset of its well."""

import numpy as np

from app.engine.samples.zones import HAIR
from app.logs.arrays import Floats, Ints, Mask
from app.logs.dataset import Dataset
from app.logs.units import depth_scale

GAP = 3.0
"""A jump in depth of more than this many usual steps is a gap in the log."""


def usual_step(depth: Floats) -> float:
    steps = np.diff(depth)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else 0.0


def after_gap(depth: Floats) -> Mask:
    """The first sample, and each one that follows a jump in depth."""
    return np.diff(depth, prepend=-np.inf) > GAP * usual_step(depth)


def nearest(depth: Floats, wanted: Floats) -> Ints:
    """For each of `wanted`, the position of the closest of `depth`, which is sorted."""
    return np.searchsorted((depth[:-1] + depth[1:]) / 2, wanted)


class Frame:
    """The dataset whose depths are the rows of a sample. `tolerance` is in metres."""

    def __init__(self, dataset: Dataset, tolerance: float | None = None) -> None:
        self.dataset = dataset
        self.unit = dataset.depth.unit
        self._depth: Floats | None = None
        self._tolerance = tolerance and tolerance * depth_scale("m", self.unit)

    @property
    def depth(self) -> Floats:
        """Read once, and only if asked for."""
        if self._depth is None:
            self._depth = self.dataset.depth.values
        return self._depth

    def bring(self, values: Floats, source: Dataset, *, discrete: bool) -> Floats:
        """Values on `source`'s depths, on the frame's. Plugs and classes are never interpolated."""
        if source is self.dataset:
            return values
        depth = source.depth.values * depth_scale(source.depth.unit, self.unit)
        if source.kind == "intervals":
            above = np.searchsorted(depth, self.depth + HAIR) - 1
            return np.where(above >= 0, values[above], np.nan)
        present = ~np.isnan(values)
        if not present.any():
            return np.full(len(self.depth), np.nan)
        if source.kind == "core" and self.dataset.kind != "core":
            return self._place(depth[present], values[present])

        known = depth[present]
        closest = nearest(known, self.depth)
        brought = values[present][closest]
        if source.kind == "log" and not discrete:
            between = np.interp(self.depth, depth, values)
            below = np.searchsorted(depth, self.depth).clip(max=len(depth) - 1)
            brought = np.where(np.isnan(between) | after_gap(depth)[below], brought, between)
        reach = self._reach(depth) if source.kind == "log" else (self._tolerance or 0) + HAIR
        return np.where(np.abs(known[closest] - self.depth) <= reach, brought, np.nan)

    def _place(self, plugs: Floats, values: Floats) -> Floats:
        """Each plug on one row only; of two plugs at one row, the closer."""
        rows = nearest(self.depth, plugs)
        distance = np.abs(self.depth[rows] - plugs)
        order = np.argsort(-distance, kind="stable")
        order = order[distance[order] <= self._reach(self.depth)]
        placed = np.full(len(self.depth), np.nan)
        placed[rows[order]] = values[order]
        return placed

    def _reach(self, log_depth: Floats) -> float:
        return (usual_step(log_depth) if self._tolerance is None else self._tolerance) + HAIR
