"""Moves a project between servers, and backs up and restores a whole one."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Table, bindparam, delete, insert, select, update
from sqlalchemy.exc import DataError, IntegrityError
from sqlalchemy.orm import Session

from app.logs.refusal import Refusal
from app.services.context import Conflict, Context
from app.services.jobs import states
from app.services.projects import Project, get_project
from app.storage.archive import Archive, archive_of, damaged, opened
from app.storage.tables.accounts import MemberRow, UserRow
from app.storage.tables.base import new_id, now
from app.storage.tables.data import ProjectRow
from app.storage.tables.runs import RunRow

_ID = re.compile(rb"\b[0-9a-f]{16}\b")


def export_project(ctx: Context, project_id: str) -> tuple[str, Iterator[bytes]]:
    """The archive's file name and content."""
    return f"{get_project(ctx, project_id).name}.wirelearn.zip", archive_of(ctx.store, project_id)


def import_project(ctx: Context, file: IO[bytes]) -> Project:
    """Adds a copy of an archived project, which the user owns. Every row gets a new id."""
    with opened(file, "project") as archive:
        projects = [row["id"] for row in archive.rows(archive.tables[0])]
        if len(projects) != 1:
            raise damaged(f"it holds {len(projects)} projects")
        renewed = {row["id"]: new_id() for table in archive.tables for row in archive.rows(table)}
        project_id = renewed[projects[0]]
        archive.copy_blobs(ctx.store.blobs)
        with _refusing_bad_rows(), ctx.writing() as db:
            for table in archive.tables:
                _insert(db.session, table, _copies(archive, table, renewed))
            runs = RunRow.project_id == project_id
            unfinished = RunRow.status.not_in(("succeeded", "failed", "cancelled"))
            states.change(db.session, runs & unfinished, status="cancelled", finished=now())
            states.change(db.session, runs, user_id=None)
            if ctx.user.id:
                db.session.add(MemberRow(project_id=project_id, user_id=ctx.user.id, role="owner"))
    return get_project(ctx, project_id)


def back_up(ctx: Context, path: Path) -> None:
    """Writes everything to one file, which only its owner can read and which is whole or absent."""
    unfinished = path.with_name(f"{path.name}.part")
    try:
        with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(archive_of(ctx.store))
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        unfinished.unlink(missing_ok=True)


def restore(ctx: Context, file: IO[bytes], *, replace: bool = False) -> None:
    """Makes the store what the backup holds, in one transaction: a server may be running."""
    with ctx.reading() as db:
        used = any(db.session.scalar(select(table.id).limit(1)) for table in (ProjectRow, UserRow))
    if used and not replace:
        raise Conflict("This store has projects or users. Add --replace to discard them.")
    with opened(file, "backup") as archive:
        archive.copy_blobs(ctx.store.blobs)
        with _refusing_bad_rows(), ctx.writing() as db:
            for table in reversed(archive.tables):
                db.session.execute(delete(table))
            for table in archive.tables:
                _insert(db.session, table, archive.rows(table))
            states.change(db.session, RunRow.status == "running", status="queued", worker_id=None)


def _copies(archive: Archive, table: Table, renewed: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Rows with new ids, also where specs and results mention them."""
    own = set(renewed.values())
    links = ["id", *(key.parent.name for key in table.foreign_keys)]

    def renew(found: re.Match[bytes]) -> bytes:
        return renewed.get(found[0].decode(), found[0].decode()).encode()

    for row in archive.rows(table, lambda line: _ID.sub(renew, line)):
        if any(row[link] is not None and row[link] not in own for link in links):
            raise damaged(f"one of its {table.name} refers to something outside it")
        yield row


def _insert(session: Session, table: Table, rows: Iterator[dict[str, Any]]) -> None:
    # A row may come before the row of its own table that it refers to, so such links are set last.
    links: dict[str, list[dict[str, str]]] = {
        key.parent.name: [] for key in table.foreign_keys if key.column.table is table
    }
    while batch := list(islice(rows, 500)):
        for name, later in links.items():
            later += [{"row": row["id"], "link": row[name]} for row in batch if row[name]]
        session.execute(insert(table), [row | dict.fromkeys(links) for row in batch])
    for name, later in links.items():
        if later:
            each = update(table).where(table.c.id == bindparam("row"))
            session.execute(each.values({name: bindparam("link")}), later)


@contextmanager
def _refusing_bad_rows() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, DataError, OverflowError):
        raise damaged("its rows contradict one another") from None
