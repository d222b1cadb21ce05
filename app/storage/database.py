"""Connections to SQLite or PostgreSQL, and bringing their tables up to date."""

import sqlite3
from functools import partial

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Engine, create_engine, event, make_url, text

from app.logs.refusal import Refusal
from app.resources import MIGRATIONS

_MIGRATION_LOCK = 0x57495245


def connect(url: str) -> Engine:
    """An engine on which the execution option `writes=True` marks a transaction that will write."""
    create = partial(
        create_engine,
        url,
        json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
        json_deserializer=from_json,
    )
    if make_url(url).get_backend_name() != "sqlite":
        return create(pool_pre_ping=True, pool_size=10, max_overflow=30)
    engine = create(connect_args={"timeout": 60}, pool_size=10, max_overflow=-1)
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_begin_sqlite` begins transactions instead.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that turns writer fails at once if another wrote meanwhile; a declared writer waits.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def migrate(engine: Engine) -> None:
    """Upgrades the tables. Several hosts may call this at once."""
    # Only a starting server pays for importing Alembic.
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with engine.execution_options(writes=True).begin() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
        found = MigrationContext.configure(connection).get_current_revision()
        if found is not None and found not in known:
            raise Refusal(
                f"The database has format {found}, from a newer Wirelearn. Upgrade to open it."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
