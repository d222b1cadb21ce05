"""Tells apart the failures of the blob folder, SQLite and PostgreSQL."""

import errno

from sqlalchemy.exc import DBAPIError

DISK_FULL = "The server's disk is full, so nothing was stored. Free some space and try again."


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, DBAPIError):
        return (
            getattr(error.orig, "sqlite_errorname", None) == "SQLITE_FULL"
            or getattr(error.orig, "sqlstate", None) == "53100"
        )
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_deadlock(error: BaseException) -> bool:
    """Whether PostgreSQL undid this transaction so that another could go on."""
    return isinstance(error, DBAPIError) and getattr(error.orig, "sqlstate", None) == "40P01"
