"""Samples set aside on disk, so that a field read from files need not fit in memory."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from app.logs.curve import Curve, Deferred


class Spool:
    def __init__(self, path: Path) -> None:
        self._path = path

    def keep(self, curve: Curve) -> Curve:
        """The same curve, with deferred samples."""
        values = np.ascontiguousarray(curve.values, np.float64)
        with self._path.open("ab") as file:
            offset = file.tell()
            file.write(values.data)
        read = partial(np.fromfile, self._path, np.float64, len(values), offset=offset)
        return replace(curve, samples=Deferred(read, curve.count))
