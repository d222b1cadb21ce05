"""Finds wells that hold the same samples: one imported under two names, or a sidetrack.

A mark is a hash of the first few rows in a span of depth. It is taken before zones and filters,
and at low precision, so that a copy in other units has the same marks.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from app.engine.samples.sample import Sample

SPAN_METRES = 20.0
ROWS = 8
FEWEST_CHANGES = 3
"""Two wells may well be flat at the same depths."""
_BASE = np.uint64(0x9E3779B97F4A7C15)


def marks_of(sample: Sample) -> dict[int, float]:
    """Each mark, with the depth in metres of the span that it stands for."""
    if not sample.design.targets or not sample.y:
        return {}
    pairs = zip(sample.x, sample.design.inputs, strict=False)
    logs = [values for values, variable in pairs if variable.slot.by not in ("depth", "zone")]
    metres = sample.metres
    first, last = (metres[[0, -1]] + 0.001) // SPAN_METRES
    sparse = last - first > len(metres)
    spans = np.unique((metres + 0.001) // SPAN_METRES) if sparse else np.arange(first, last + 1)
    tops = spans * SPAN_METRES
    rows = np.arange(ROWS)[:, None] + np.searchsorted(metres, tops - 0.001)
    with np.errstate(over="ignore"):
        blocks = np.array([c.take(rows, mode="clip") for c in (sample.y[0], *logs)], np.float16)
    bits = np.where(np.isnan(blocks), np.inf, blocks).view(np.uint16)
    changes = (bits[:, 1:] != bits[:, :-1]).any(axis=0).sum(axis=0)
    telling = np.flatnonzero((changes >= FEWEST_CHANGES) & ~np.isnan(blocks[0]).all(axis=0))
    powers = np.cumprod(np.full(len(bits) * ROWS, _BASE)).reshape(-1, ROWS, 1)
    # Cut to 52 bits, which JSON holds exactly.
    hashes = ((bits * powers).sum(axis=(0, 1)) + tops.view(np.uint64)) * _BASE >> 12
    return dict(zip(hashes[telling].tolist(), tops[telling].tolist(), strict=True))


def shared_depths(own: Mapping[int, float], other: Collection[int]) -> tuple[float, float] | None:
    """The top and base between which a sample with the marks `own` may repeat another well."""
    tops = [own[mark] for mark in other if mark in own]
    return (min(tops) - SPAN_METRES, max(tops) + SPAN_METRES) if tops else None


def originals(marks: Sequence[Collection[int]]) -> list[int]:
    """For each well, the first of the wells that share samples with it or with each other."""
    original = list(range(len(marks)))
    holder: dict[int, int] = {}
    for at, own in enumerate(marks):
        if twins := {original[holder[mark]] for mark in holder.keys() & own}:
            original = [min(twins) if each in twins or each == at else each for each in original]
        holder |= dict.fromkeys(own, at)
    return original
