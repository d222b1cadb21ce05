"""The training rows that the search works on: a draw of them, with their features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from app.engine.auto.ensemble import Described
from app.engine.auto.features import Singles
from app.engine.auto.inputs import Inputs, spans
from app.engine.auto.offsets import Offsets, Section, offset_features
from app.engine.rows import Rows
from app.engine.threads import side_by_side
from app.logs.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Pool:
    """Features come from whole datasets, and only the drawn rows' are kept."""

    inputs: Inputs
    rows: Rows
    drawn: Ints
    """Positions in `rows`, ascending."""
    features: Singles
    sections: list[list[Section]]
    """By dataset."""

    @classmethod
    def of(cls, inputs: Inputs, rows: Rows, drawn: Ints, threads: int) -> Self:
        def describe(span: slice) -> tuple[Singles, list[Section]]:
            dataset = Described.of(inputs, rows.x[span], rows.depth[span])
            return dataset.features[drawn[_within(drawn, span)] - span.start], dataset.sections

        features, sections = zip(*side_by_side(describe, spans(rows), threads), strict=True)
        return cls(inputs, rows, drawn, np.vstack(features), list(sections))

    def correlated(self, y: Floats, classes: int | None) -> tuple[list[Offsets], Singles]:
        """Offset wells from the answers that are not NaN, and the drawn rows' features from them.

        No row's features hold the answers of its own well.
        """
        datasets = spans(self.rows)
        wells = [int(self.rows.well[span.start]) for span in datasets]
        logs = self.features[:, self.inputs.logs]

        def answers(span: slice) -> Floats:
            own = y[span, None]
            return np.where(np.isnan(own), own, own == np.arange(classes)) if classes else own

        def features(offsets: Offsets, section: Section, well: int, span: slice) -> Singles:
            within = _within(self.drawn, span)
            strata = section.of_row[self.drawn[within] - span.start]
            return offset_features(offsets.expected(section, without=well), strata, logs[within])

        tables, columns = [], []
        for sections in zip(*self.sections, strict=True):
            tables.append(Offsets.of(sections, wells, map(answers, datasets)))
            parts = zip(sections, wells, datasets, strict=True)
            columns.append(np.vstack([features(tables[-1], *part) for part in parts]))
        return tables, np.hstack(columns)


def _within(drawn: Ints, span: slice) -> slice:
    return slice(*np.searchsorted(drawn, [span.start, span.stop]))
