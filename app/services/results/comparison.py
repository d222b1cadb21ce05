"""One target's measured and predicted values: their charts, and finding samples among them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from app.engine.samples.alignment import usual_step
from app.logs.arrays import Floats, Ints, Mask
from app.services.plots.chart import Axis, Chart, Series, numbers, thin, thinning_note
from app.services.plots.styles import PREDICTED

_CURVE_POINTS = np.linspace(0, 0.99, 100)


class Bounds(BaseModel):
    """Each bound is included. For one class, give its code as both."""

    measured_min: FiniteFloat | None = None
    measured_max: FiniteFloat | None = None
    predicted_min: FiniteFloat | None = None
    predicted_max: FiniteFloat | None = None
    error_min: FiniteFloat | None = Field(
        None, description="Predicted less measured; in decades for a logarithmic target."
    )
    error_max: FiniteFloat | None = None
    worst: float | None = Field(None, gt=0, le=1, description="This share, of the largest errors.")
    wrong: bool = Field(False, description="Only where the prediction differs.")


@dataclass(frozen=True, eq=False)
class Comparison:
    """A dataset's rows are together and in depth order. `axis` describes the target."""

    axis: Axis
    dataset_ids: tuple[str, ...]
    dataset: Ints
    depth: Floats
    measured: Floats
    predicted: Floats

    @cached_property
    def errors(self) -> Floats:
        if not self.axis.log:
            return self.predicted - self.measured
        with np.errstate(all="ignore"):
            return np.log10(self.predicted / self.measured)

    def cross_plot(self) -> Chart:
        x, y = self._axis("Measured"), self._axis("Predicted")
        chart = self._scatter("Predicted against measured", x, self.measured, y, self.predicted)
        return chart.model_copy(update={"guide": "identity"})

    def residuals(self) -> Chart:
        x, y = self._axis("Predicted"), self._error_axis("Predicted less measured")
        chart = self._scatter("Residuals", x, self.predicted, y, self.errors)
        return chart.model_copy(update={"guide": "zero"})

    def error_curve(self) -> Chart:
        """How many samples lie within each error. The sooner it rises, the better."""
        sizes = np.abs(self.errors[np.isfinite(self.errors)])
        shares = _CURVE_POINTS if len(sizes) else np.empty(0)
        x = np.quantile(sizes, shares) if len(sizes) else shares
        line = Series(
            kind="line", name="Share", x=numbers(x), y=numbers(100 * shares), colour=PREDICTED
        )
        return Chart(
            title="Error curve",
            x=self._error_axis("Size of error").model_copy(update={"min": 0}),
            y=Axis(label="Samples within it", unit="%", min=0, max=100),
            series=[line],
            note=f"Half are within {x[50]:.3g}, and 90% within {x[90]:.3g}" if len(x) else "",
        )

    def within(self, bounds: Bounds) -> Mask:
        kept = ~np.isnan(self.predicted)
        for values, low, high in (
            (self.measured, bounds.measured_min, bounds.measured_max),
            (self.predicted, bounds.predicted_min, bounds.predicted_max),
            (self.errors, bounds.error_min, bounds.error_max),
        ):
            if low is not None:
                kept &= values >= low
            if high is not None:
                kept &= values <= high
        sizes = np.abs(self.errors)
        if bounds.wrong:
            kept &= sizes > 0
        if bounds.worst and np.isfinite(sizes).any():
            kept &= sizes >= np.quantile(sizes[np.isfinite(sizes)], 1 - bounds.worst)
        return kept

    def intervals(self, kept: Mask) -> dict[int, tuple[int, list[tuple[float, float]]]]:
        """By dataset, how many rows are kept and the depths that they cover."""
        starts = np.flatnonzero(np.diff(self.dataset, prepend=-1))
        found = {}
        for start, end in pairwise([*starts.tolist(), len(kept)]):
            depth = self.depth[start:end][kept[start:end]]
            if len(depth):
                step = usual_step(self.depth[start:end])
                breaks = np.flatnonzero(np.diff(depth) > 1.5 * step)
                tops = (depth[np.append(0, breaks + 1)] - step / 2).round(4).tolist()
                bases = (depth[np.append(breaks, -1)] + step / 2).round(4).tolist()
                found[int(self.dataset[start])] = len(depth), list(zip(tops, bases, strict=True))
        return found

    def _axis(self, side: str) -> Axis:
        return self.axis.model_copy(update={"label": f"{side} {self.axis.label}"})

    def _error_axis(self, label: str) -> Axis:
        return Axis(label=label, unit="decades" if self.axis.log else self.axis.unit)

    def _scatter(self, title: str, x: Axis, xs: Floats, y: Axis, ys: Floats) -> Chart:
        rows = thin(xs, ys, self.errors)
        series = Series(kind="points", x=numbers(xs[rows]), y=numbers(ys[rows]))
        note = thinning_note(len(rows), int(np.isfinite(self.errors).sum()))
        return Chart(title=title, x=x, y=y, series=[series], note=note)
