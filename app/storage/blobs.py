"""Immutable blobs named by their SHA-256, in a folder or an S3-compatible store."""

import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import fsspec
import numpy as np
from fsspec.implementations.local import LocalFileSystem

from app.logs.arrays import Floats

_SAMPLE = np.dtype("<f8")
_CHUNK = 1 << 22


class Blobs:
    def __init__(self, url: str) -> None:
        self.filesystem, self.root = fsspec.url_to_fs(url)

    def path(self, key: str) -> str:
        return f"{self.root}/{key[:2]}/{key}"

    def put(self, *chunks: bytes | memoryview) -> str:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
        return self._write(digest.hexdigest(), chunks)

    def put_file(self, path: Path) -> str:
        with path.open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            return self._write(key, iter(partial(file.read, _CHUNK), b""))

    def put_columns(self, columns: Sequence[Floats]) -> str:
        """Stores columns of one length end to end, so that each is read with one ranged request."""
        return self.put(*(np.ascontiguousarray(column, _SAMPLE).data for column in columns))

    def get(self, key: str) -> bytes:
        return cast(bytes, self.filesystem.cat_file(self.path(key)))

    def open(self, key: str) -> BinaryIO:
        return cast(BinaryIO, self.filesystem.open(self.path(key), "rb"))

    def chunks(self, key: str) -> Iterator[bytes]:
        with self.open(key) as file:
            yield from iter(partial(file.read, _CHUNK), b"")

    def column(self, key: str, column: int, rows: int) -> Floats:
        """One column of a blob from `put_columns`. The array is read-only."""
        size = rows * _SAMPLE.itemsize
        data = self.filesystem.cat_file(
            self.path(key), start=column * size, end=(column + 1) * size
        )
        return np.frombuffer(data, _SAMPLE, rows)

    def _write(self, key: str, chunks: Iterable[bytes | memoryview]) -> str:
        # A blob that exists is written again: its new date keeps collection from taking it
        # between now and the commit that refers to it.
        if isinstance(self.filesystem, LocalFileSystem):
            _write_then_rename(Path(self.path(key)), chunks)
        else:
            with self.filesystem.open(self.path(key), "wb", autocommit=False) as upload:
                for chunk in chunks:
                    upload.write(memoryview(chunk).cast("B"))
            upload.commit()
        return key


def _write_then_rename(path: Path, chunks: Iterable[bytes | memoryview]) -> None:
    try:
        os.utime(path)  # On Windows, renaming onto a blob that is being read would fail.
        return
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{secrets.token_hex(4)}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
