"""A chart, as the `<wl-chart>` element draws it."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from app.logs.arrays import Floats, Ints

MOST_POINTS = 6000


class ClassStyle(BaseModel, frozen=True):
    code: int
    name: str
    colour: str


class Axis(BaseModel):
    label: str
    unit: str = ""
    log: bool = False
    reverse: bool = False
    min: float | None = None
    max: float | None = None
    categories: list[str] | None = Field(None, description="The values are positions in this.")


class Series(BaseModel):
    """In `steps`, x holds the edges of a histogram's bins, one more than y."""

    kind: Literal["points", "line", "steps", "bars"]
    name: str = ""
    x: list[float | None]
    y: list[float | None]
    colour: str | None = None
    dashed: bool = False
    shade: list[float | None] | None = Field(
        None, description="Colours each point, by the chart's `classes` or else its `shade` axis."
    )


class Chart(BaseModel):
    title: str
    x: Axis
    y: Axis
    series: list[Series]
    guide: Literal["identity", "zero"] | None = Field(None, description="The line y = x or y = 0.")
    classes: list[ClassStyle] | None = None
    shade: Axis | None = None
    note: str = ""


def numbers(values: Floats | Ints) -> list[float | None]:
    """Values for a series: six significant digits, and None where there is no number."""
    finite = np.isfinite(values).tolist()
    return [
        float(f"{value:.6g}") if known else None
        for value, known in zip(values.tolist(), finite, strict=True)
    ]


def thin(*columns: Floats, most: int = MOST_POINTS) -> Ints:
    """Which rows to plot: an even spread of those with no missing value, and all the extremes."""
    rows = np.flatnonzero(np.logical_and.reduce([np.isfinite(column) for column in columns]))
    if len(rows) <= most:
        return rows
    tail = most // 200
    kept = [np.linspace(0, len(rows) - 1, most - 2 * tail * len(columns)).astype(np.int64)]
    for column in columns:
        order = np.argpartition(column[rows], (tail, len(rows) - tail - 1))
        kept += [order[:tail], order[len(rows) - tail :]]
    return rows[np.unique(np.concatenate(kept))]


def thinning_note(shown: int, total: int) -> str:
    return f"{shown:,} of {total:,} samples drawn" if shown < total else ""
