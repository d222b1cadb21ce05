"""The alternative: the sonic job as a petrophysicist would write it in a notebook."""

import time
from collections.abc import Sequence
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, cross_val_predict
from xgboost import XGBRegressor

TARGET, INPUTS = "DTC", ["GR", "RHOB", "NPHI", "RDEP"]


def run(paths: Sequence[Path], trained: int, out: Path) -> list[float]:
    """Learns from the first `trained` files. Seconds to import, to fit and predict, to export."""
    marks = [time.perf_counter()]
    files = [lasio.read(path) for path in paths]
    marks.append(time.perf_counter())

    wells = [las.df().reindex(columns=[TARGET, *INPUTS]) for las in files]
    wells = [well.assign(RDEP=np.log10(well.RDEP.where(well.RDEP > 0))) for well in wells]
    rows = pd.concat(wells[:trained], keys=range(trained)).dropna()
    groups = rows.index.get_level_values(0)
    model = XGBRegressor(n_estimators=150, max_depth=5, learning_rate=0.1)
    folds = GroupKFold(min(5, groups.nunique()))
    cross_val_predict(model, rows[INPUTS], rows[TARGET], groups=groups, cv=folds)
    model.fit(rows[INPUTS], rows[TARGET])
    for las, well in zip(files, wells, strict=True):
        complete = well[INPUTS].notna().all(axis=1)
        las.append_curve("DTC_P", np.where(complete, model.predict(well[INPUTS]), np.nan), "us/ft")
    marks.append(time.perf_counter())

    for las, path in zip(files, paths, strict=True):
        las.write(str(out / path.name), version=2)
    return np.diff([*marks, time.perf_counter()]).tolist()
