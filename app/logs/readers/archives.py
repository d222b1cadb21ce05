"""Zip archives, unpacked one file at a time and within limits."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from app.logs.names import tidy
from app.logs.readers import limits
from app.logs.refusal import Refusal

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
    OSError,
)


def is_workbook(path: Path) -> bool:
    with _refusing_damage(), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if not _WORKBOOK_PARTS & {member.filename for member in members}:
        return False
    limits.check(sum(m.file_size for m in members), limits.WORKBOOK_BYTES, "bytes when unpacked")
    return True


def unpack(path: Path) -> Iterator[tuple[str, Path]]:
    """Each member's name and a copy of it, which lasts until the next is asked for.

    The copy's path owes nothing to the name, and zipfile stops at the size that was checked.
    """
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        members = [member for member in archive.infolist() if not _is_clutter(member)]
        limits.check(len(members), limits.ARCHIVE_FILES, "files")
        limits.check(sum(m.file_size for m in members), limits.ARCHIVE_BYTES, "bytes when unpacked")
        if any(member.flag_bits & 1 for member in members):
            raise Refusal("The archive has a password. Unpack it, and import the files.")
        copy = Path(folder, "member")
        for member in members:
            with _refusing_damage(), archive.open(member) as packed, copy.open("wb") as file:
                shutil.copyfileobj(packed, file, 2**20)
            yield tidy(member.filename), copy


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename).name
    return (
        member.filename.endswith("/")
        or name.startswith(".")
        or name in ("Thumbs.db", "desktop.ini")
    )


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise Refusal(f"The archive cannot be unpacked: {error}.") from error
