"""The sample table: the rows of many datasets, joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from app.engine.monitor import Monitor
from app.engine.recipe import Entry, Interval, Step
from app.engine.results import Ledger, Results
from app.engine.rows import Rows
from app.engine.samples.binding import repeats
from app.engine.samples.design import Design
from app.engine.samples.sample import Sample, blank_ledger, draw, stacked
from app.engine.samples.slots import Wells
from app.engine.samples.zones import LeftOut
from app.engine.scoring.trace import Trace
from app.logs.arrays import Floats, Ints, Mask
from app.logs.refusal import Refusal
from app.logs.units import depth_scale

Spans = list[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Piece:
    """What the table keeps of one dataset."""

    ledger: Ledger
    well_id: str
    rows: Rows
    y: Floats
    usable: Mask
    depth: Floats
    spans: Spans

    @classmethod
    def of(cls, sample: Sample, usable: Mask, *, every_row: bool = False) -> Self:
        which = np.full(len(usable), True) if every_row else usable
        rows, y = sample.rows(which), stacked(sample.y, which)
        if every_row:
            y[~usable] = np.nan
        binding = sample.binding
        scale = depth_scale(binding.frame.depth.unit, binding.own.depth.unit)
        depth = sample.depth[which] * scale
        edges = np.flatnonzero(np.diff(usable, prepend=False, append=False)).reshape(-1, 2)
        spans = [(top, base) for top, base in sample.metres[edges - np.array([0, 1])].tolist()]
        return cls(sample.ledger, binding.well.id, rows, y, usable[which], depth, spans)


@dataclass(frozen=True, eq=False)
class SampleTable:
    """`y` has a column per answer of the design: transformed values, or class codes.

    Every row is `usable`, unless the algorithm takes whole wells.
    """

    design: Design
    rows: Rows
    y: Floats
    usable: Mask
    depth: Floats
    """In each dataset's own unit."""
    ledgers: list[Ledger]
    """Of the datasets that `rows.dataset` counts."""
    spans: dict[tuple[str, str], Spans]
    """By well id and name: the depths in metres that the usable rows cover."""

    @classmethod
    def joining(cls, design: Design, pieces: Sequence[Piece]) -> Self:
        wells = _numbered([piece.ledger.well for piece in pieces])
        zones = _numbered([zone for piece in pieces for zone in piece.rows.zones])
        sizes = [len(piece.rows) for piece in pieces]
        renumbered = (
            np.array([*(zones[zone] for zone in piece.rows.zones), -1])[piece.rows.zone]
            for piece in pieces
        )
        rows = Rows(
            x=np.concatenate([piece.rows.x for piece in pieces]),
            columns=design.columns,
            depth=np.concatenate([piece.rows.depth for piece in pieces]),
            dataset=np.arange(len(pieces)).repeat(sizes),
            well=np.array([wells[piece.ledger.well] for piece in pieces]).repeat(sizes),
            wells=tuple(wells),
            zone=np.concatenate(list(renumbered)),
            zones=tuple(zones),
        )
        spans: dict[tuple[str, str], Spans] = {}
        for piece in pieces:
            spans.setdefault((piece.well_id, piece.ledger.well), []).extend(piece.spans)
        return cls(
            design=design,
            rows=rows,
            y=np.concatenate([piece.y for piece in pieces]),
            usable=np.concatenate([piece.usable for piece in pieces]),
            depth=np.concatenate([piece.depth for piece in pieces]),
            ledgers=[piece.ledger for piece in pieces],
            spans=spans,
        )

    def take(self, which: Mask | Ints) -> Self:
        if which.dtype == bool and which.all():
            return self
        y, usable, depth = self.y[which], self.usable[which], self.depth[which]
        return replace(self, rows=self.rows.take(which), y=y, usable=usable, depth=depth)

    def answers(self) -> Floats:
        """`y` in the curves' own units; one column of NaN if there are no answers."""
        columns = [v.restored(y) for v, y in zip(self.design.answers, self.y.T, strict=True)]
        return np.column_stack(columns or [np.full(len(self.y), np.nan)])

    def trace(
        self, predicted: Floats, p10: Floats | None = None, p90: Floats | None = None
    ) -> Trace:
        ids, rows = tuple(ledger.dataset_id for ledger in self.ledgers), self.rows
        where = ids, rows.dataset, self.depth, rows.zones, rows.zone
        return Trace(*where, self.answers(), predicted, p10, p90)

    def sampled(self, count: int | None, seed: int) -> Self:
        """At most `count` usable rows, drawn evenly. Whole wells keep the rest as context."""
        candidates = np.flatnonzero(self.usable)
        if count is None or len(candidates) <= count:
            return self
        chosen = np.zeros(len(self.usable), bool)
        chosen[np.random.default_rng(seed).choice(candidates, count, replace=False)] = True
        used = np.bincount(self.rows.dataset[chosen], minlength=len(self.ledgers)).tolist()
        pairs = zip(self.ledgers, used, strict=True)
        table = replace(self, ledgers=[old.model_copy(update={"used": n}) for old, n in pairs])
        if self.design.whole_wells:
            return replace(table, usable=chosen, y=np.where(chosen[:, None], self.y, np.nan))
        return table.take(chosen)


def build_table(
    design: Design,
    entries: Sequence[Entry],
    wells: Wells,
    interval: Interval,
    monitor: Monitor,
) -> tuple[SampleTable, Results]:
    """The training rows, and a report on the datasets that gave none."""
    pieces, reports = [], []
    repeated = repeats(design, "train", entries, wells)
    for at, entry in enumerate(entries):
        well = wells[entry.dataset_id]
        monitor.progress(at / len(entries), f"Reading {well.name}")
        ledger = blank_ledger("train", entry, well, repeated.get(at))
        if at in repeated:
            reports.append(Results(ledgers=[ledger]))
            continue
        try:
            sample = draw(design, "train", entry, well, interval)
            ledger = sample.ledger
            pieces.append(Piece.of(sample.checked(), sample.usable, every_row=design.whole_wells))
            reports.append(Results(warnings=remarks(sample)))
        except LeftOut as reason:
            reports.append(left_out(ledger, reason))
        except Refusal as fault:
            raise Refusal(f"{ledger.well} ({ledger.dataset}): {fault}", field="train") from None
    report = Results.joining(reports)
    if not pieces:
        raise nothing_usable("train", report)
    return SampleTable.joining(design, pieces), report


def remarks(sample: Sample) -> list[str]:
    """What the user should hear of a dataset that was used."""
    ledger, said = sample.ledger, list(sample.assumptions)
    if plugs := ledger.unmatched_plugs:
        said.append(
            f"{ledger.well}: {len(plugs)} of the plugs, from {plugs[0]:g} to {plugs[-1]:g}, have "
            "no log sample within the depth tolerance."
        )
    said += [
        f"{ledger.well}: {count:,} values of {name} are impossible and count as missing. "
        "Check the curve's unit and family."
        for name, count in ledger.impossible.items()
        if count > 0.1 * ledger.after_filter
    ]
    return said


def left_out(ledger: Ledger, reason: Refusal) -> Results:
    warning = f"{ledger.well} ({ledger.dataset}) is left out of {ledger.step.title()}. {reason}"
    return Results(warnings=[warning], ledgers=[ledger.model_copy(update={"problem": str(reason)})])


def nothing_usable(step: Step, report: Results) -> Refusal:
    reasons = [f"{ledger.well} ({ledger.dataset}): {ledger.problem}" for ledger in report.ledgers]
    more = f" And {len(reasons) - 3} more." if len(reasons) > 3 else ""
    return Refusal(f"{step.title()} can use no dataset. {' '.join(reasons[:3])}{more}", field=step)


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(names))}
