"""Finds the well that a file's data belong to, or makes it."""

from collections import defaultdict

from sqlalchemy import select

from app.logs.names import free_name, well_key
from app.services.context import Transaction
from app.storage.tables.base import new_id
from app.storage.tables.data import WellRow


class WellFinder:
    """Matches by UWI, then by name. Files give either one in the other's place."""

    def __init__(self, db: Transaction, project_id: str) -> None:
        self.notes: list[str] = []
        self._db, self._project_id = db, project_id
        self._ids: dict[str, list[str]] = defaultdict(list)
        self._names: set[str] = set()
        query = select(WellRow.id, WellRow.name, WellRow.uwi).filter_by(project_id=project_id)
        for id, name, uwi in db.session.execute(query.order_by(WellRow.name)):
            self._remember(id, name, uwi)

    def find(self, name: str, uwi: str = "") -> WellRow:
        wells = [*self._known_as(uwi), *self._known_as(name)]
        # Two wells called 1 are told apart by their UWIs.
        fitting = [w for w in wells if not (uwi and w.uwi) or well_key(w.uwi) == well_key(uwi)]
        if not fitting:
            return self._add(name, uwi, namesake=bool(wells))
        well = min(fitting, key=lambda well: (not (uwi and well.uwi), well.name != name))
        if uwi and well.name.isdecimal() and well_key(well.name) == well_key(uwi):
            well.name = name  # It was made for tops that gave only its number.
        if well.name != name:
            self.notes.append(f"{name} joined the well {well.name}.")
        well.uwi = well.uwi or uwi
        self._remember(well.id, well.name, well.uwi)
        return well

    def _known_as(self, text: str) -> list[WellRow]:
        ids = self._ids.get(well_key(text), []) if text else []
        return [self._db.session.get_one(WellRow, id) for id in ids]

    def _add(self, name: str, uwi: str, *, namesake: bool) -> WellRow:
        own = free_name(f"{name} ({uwi})"[:190] if namesake else name, self._names)
        if namesake:
            self.notes.append(f"Another well called {name} has a different UWI, so this is {own}.")
        well = WellRow(id=new_id(), project_id=self._project_id, name=own, uwi=uwi)
        self._db.session.add(well)
        self._db.session.flush()
        self._remember(well.id, own, uwi)
        return well

    def _remember(self, id: str, name: str, uwi: str) -> None:
        self._names.add(name.casefold())
        for key in {well_key(text) for text in (name, uwi) if text}:
            if id not in self._ids[key]:
                self._ids[key].append(id)
