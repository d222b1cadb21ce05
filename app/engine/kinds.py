"""Finds declarations, so that adding an algorithm or a predictor edits no list."""

from typing import Any

from pydantic import BaseModel

from app.discovery import modules_of


def kinds(package: str, base: type[BaseModel]) -> dict[str, Any]:
    """The package's subclasses of `base` that name a `kind`, by that name."""
    found: dict[str, Any] = {}
    for module in modules_of(package):
        for member in vars(module).values():
            if isinstance(member, type(base)) and issubclass(member, base):
                kind = member.model_fields["kind"].default
                if isinstance(kind, str) and found.setdefault(kind, member) is not member:
                    raise TypeError(f"{member} and {found[kind]} are both called {kind}")
    return found
