"""Argon2 password hashes."""

import threading
from functools import cache
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import Field, SecretStr

Password = Annotated[SecretStr, Field(min_length=10, max_length=200)]

_hasher = PasswordHasher()
_at_once = threading.Semaphore(4)  # Each hash takes 64 MB.


def hashed(password: SecretStr) -> str:
    with _at_once:
        return _hasher.hash(password.get_secret_value())


def matches(password_hash: str | None, password: SecretStr) -> bool:
    """Takes as long without a hash, so that the time does not tell which names exist."""
    checked = password_hash or _decoy()
    try:
        with _at_once:
            return _hasher.verify(checked, password.get_secret_value()) and bool(password_hash)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hashed(SecretStr(""))
