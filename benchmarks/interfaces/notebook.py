"""The alternative: each feature as a petrophysicist would write it, with the same settings."""

from collections.abc import Callable, Iterator

import lasio
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from benchmarks.interfaces.work import CLUSTERS, FACIES_ROUNDS, INPUTS, TARGET, Learning, Work

Model = Callable[[pd.DataFrame], np.ndarray]
BOOSTING = {"max_depth": 5, "learning_rate": 0.1, "gamma": 0.5, "reg_alpha": 1}


class Notebook:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._models: dict[Learning, Model] = {}

    def import_files(self) -> None:
        self._files = [lasio.read(path) for path in self._work.paths]

    def learn(self, learning: Learning) -> None:
        target, fit = {
            "sonic": ([TARGET], _regression),
            "facies": ([self._work.facies], _classification),
            "clusters": ([], _clustering),
        }[learning]
        wells = [_table(las, [*INPUTS, *target]) for las in self._files[: self._work.trained]]
        rows = pd.concat(wells, keys=range(len(wells))).dropna()
        for seen, held in _folds(rows) if target else ():
            fit(rows.iloc[seen])(rows.iloc[held][INPUTS])
        self._models[learning] = fit(rows)
        self._predict(self._models[learning], f"{learning.upper()}_P")

    def export(self) -> None:
        for las, path in zip(self._files, self._work.paths, strict=True):
            las.write(str(self._work.out / path.name), version=2)

    def apply(self) -> None:
        self._predict(self._models["sonic"], "SONIC_P_2")

    def normalise(self) -> None:
        low, high = np.nanpercentile(self._files[0]["GR"], [5, 95])
        for las in self._files:
            own_low, own_high = np.nanpercentile(las["GR"], [5, 95])
            share = (las["GR"] - own_low) / (own_high - own_low)
            las.append_curve("GR_NORM", low + share * (high - low))

    def derive(self) -> None:
        for las in self._files:
            las.append_curve("PHID", (2.65 - las["RHOB"]) / 1.65)

    def _predict(self, model: Model, name: str) -> None:
        for las in self._files:
            well = _table(las, INPUTS)
            complete, values = well.notna().all(axis=1), np.full(len(well), np.nan)
            if complete.any():
                values[complete] = model(well[complete])
            las.append_curve(name, values)


def _table(las: lasio.LASFile, names: list[str]) -> pd.DataFrame:
    well = las.df().reindex(columns=names)
    return well.assign(RDEP=np.log10(well.RDEP.where(well.RDEP > 0)))


def _folds(rows: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    wells = rows.index.get_level_values(0)
    return GroupKFold(min(5, wells.nunique())).split(rows, groups=wells)


def _regression(rows: pd.DataFrame) -> Model:
    boosting = XGBRegressor(n_estimators=150, **BOOSTING)
    model = TransformedTargetRegressor(boosting, transformer=StandardScaler())
    return model.fit(rows[INPUTS], rows[TARGET]).predict


def _classification(rows: pd.DataFrame) -> Model:
    codes, classes = np.unique(rows.iloc[:, -1], return_inverse=True)
    model = XGBClassifier(n_estimators=FACIES_ROUNDS, **BOOSTING).fit(rows[INPUTS], classes)
    return lambda well: codes[model.predict(well)]


def _clustering(rows: pd.DataFrame) -> Model:
    return make_pipeline(StandardScaler(), KMeans(CLUSTERS, n_init=3)).fit(rows).predict
