"""Turns templates into responses."""

import math
from functools import cache
from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jsonpointer import escape

from app.resources import STATIC, TEMPLATES
from app.services.context import Context
from app.services.projects import get_project

Offset = Annotated[int, Query(ge=0, le=10**9)]
Search = Annotated[str, Query(max_length=200)]

_SHARED_STYLES = ("app.css", "components.css", "shell.css")


def number(value: float | None, digits: int = 4) -> str:
    """A figure for reading: thousands separated, and `digits` significant unless it is whole."""
    if value is None or not math.isfinite(value):
        return "–"
    if abs(value) < 1e12 and (value == int(value) or abs(value) >= 10 ** (digits - 1)):
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def pointer(*parts: str | int) -> str:
    """A JSON Pointer. Curve and family names may hold a slash."""
    return "".join("/" + escape(str(part)) for part in parts)


@cache
def stylesheets() -> list[str]:
    """Every sheet, the shared ones first, since a fragment may turn up on any page."""
    others = {path.name for path in (STATIC / "css").glob("*.css")}.difference(_SHARED_STYLES)
    return [*_SHARED_STYLES, *sorted(others)]


templates = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(number=number, count=count)
templates.globals.update(stylesheets=stylesheets, pointer=pointer)
templates.policies["json.dumps_kwargs"] = {}


def fragment(template: str, /, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(templates.get_template(template).render(values), status)


def page(
    ctx: Context, template: str, project_id: str | None = None, /, **values: Any
) -> HTMLResponse:
    """A whole page, which knows its `user` and, given the id, its `project`."""
    if project_id is not None:
        values["project"] = get_project(ctx, project_id)
    return fragment(template, user=ctx.user, **values)


def error_page(status: int, title: str, detail: str) -> HTMLResponse:
    return fragment("error.html", status, title=title, detail=detail)
