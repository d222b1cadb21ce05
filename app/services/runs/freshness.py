"""Tells whether the wells that a run read have been edited since."""

import hashlib

from sqlalchemy import select

from app.engine.recipe import Recipe, Step
from app.services.context import Transaction
from app.storage.tables.data import CurveRow, DatasetRow, ZoneRow


def data_digest(db: Transaction, recipe: Recipe, step: Step) -> str:
    """Of the measured curves and the zones in the step's wells, and in Train's.

    It holds no id, since a project gets new ones when it is imported elsewhere.
    """
    ids = {entry.dataset_id for each in ("train", step) for entry in recipe.active(each)}
    wells = select(DatasetRow.well_id).where(DatasetRow.id.in_(ids))
    curves = select(
        DatasetRow.blob,
        DatasetRow.depth_unit,
        CurveRow.name,
        CurveRow.unit,
        CurveRow.family,
        CurveRow.discrete,
    ).join(CurveRow, CurveRow.dataset_id == DatasetRow.id)
    zones = select(ZoneRow.zone_set, ZoneRow.name, ZoneRow.top, ZoneRow.base, ZoneRow.depth_unit)
    facts = [
        *db.session.execute(curves.where(DatasetRow.well_id.in_(wells), CurveRow.origin.is_(None))),
        *db.session.execute(zones.where(ZoneRow.well_id.in_(wells))),
    ]
    return hashlib.sha256("".join(sorted(repr(tuple(row)) for row in facts)).encode()).hexdigest()
