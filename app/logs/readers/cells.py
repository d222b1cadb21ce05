"""Cells of text become a column of numbers, or of classes when they are words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.logs.arrays import Floats
from app.logs.curve import Curve
from app.logs.families import guess_family
from app.logs.names import tidy
from app.logs.readers.source import Source

Strings = Any  # An Arrow array of strings; pyarrow has no type stubs.
Piece = Floats | Strings

_MISSING = re.compile(
    r"|-+|\*+|\.|[-+]?(nan|inf(inity)?|1\.#\w+|nan\(\w*\))|n/?a|n\.a\.|null|<na>"
    r"|#(n/a|div/0!|value!|num!|ref!|name\?)|-(999[.,]25|9{3,5}([.,]0)?)0*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"([<>≤≥]?)=? ?([-+]?[.,]?\d[\d., ']*)([ed][-+]?\d+)? ?%?", re.I | re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d*)?")
    for mark in (",", ".", " ", "'")
}


def number(cell: str, thousands: str = "") -> float | None:
    """The number in a cell as people write it, or None. `<0.01` is half the detection limit.

    `thousands` is the mark that groups digits; it settles only cells like 1,200 and 1.200.

    >>> [number(cell) for cell in ("1.200,5", "1,200.5", "2,310", "1.5D+2", "<0.01", "11.04.2019")]
    [1200.5, 1200.5, 2.31, 150.0, 0.005, None]
    """
    match = _NUMBER.fullmatch(tidy(cell).replace("−", "-"))
    if not match:
        return None
    bound, digits, exponent = match[1], match[2].rstrip(), match[3] or ""
    for mark, grouped in _GROUPED.items():
        alone = mark in ".," and digits.count(".") + digits.count(",") == 1
        if (mark == thousands or not alone) and grouped.fullmatch(digits):
            digits = digits.replace(mark, "")
            break
    try:
        value = float(digits.replace(",", ".") + (exponent and "e" + exponent[1:]))
    except ValueError:
        return None
    return value / 2 if bound in ("<", "≤") and value > 0 else value


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only be using for decimals."""
    marks = set()
    for cell in cells:
        last = re.search(r"([.,])\d+$", cell)
        if last and number(cell) is not None and not _GROUPED[last[1]].fullmatch(cell):
            marks.add(last[1])
    return marks


def floats(cells: Strings) -> Floats | None:
    """The cells as numbers if every one is plainly a number, with NaN for Arrow's nulls."""
    try:
        cast = pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    values: Floats = cast.to_numpy(zero_copy_only=False)
    return values


def to_piece(cells: Strings, thousands: str = "") -> Piece:
    """Numbers if Arrow can read them all, which is the quick way; otherwise the trimmed cells."""
    cells = pc.utf8_trim_whitespace(cells)
    plain = pc.if_else(pc.equal(pc.binary_length(cells), 0), None, cells)
    if thousands == "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return cells
    values = floats(plain)
    if values is None and thousands != ",":
        values = floats(pc.replace_substring(plain, ",", "."))
    return cells if values is None else values


def to_column(
    source: Source, heading: Curve, pieces: Sequence[Piece], thousands: str = "", text: bool = False
) -> Curve:
    """`heading` with the pieces as its samples. With `text`, even numbers are taken as words."""
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return replace(heading, samples=np.concatenate([np.empty(0), *pieces]))
    parts = [p if isinstance(p, np.ndarray) else pc.dictionary_encode(p, "encode") for p in pieces]
    words = {
        word
        for part in parts
        if not isinstance(part, np.ndarray)
        for word in part.dictionary.to_pylist()
        if not _MISSING.fullmatch(tidy(word or ""))
    }
    if not text:
        numbers = {word: n for word in words if (n := number(word, thousands)) is not None}
        values = _look_up(parts, numbers)
        strays = sorted(words - numbers.keys())
        if not strays or _is_measured(heading, values, len(strays)):
            _note_liberties(source, heading.name, sorted(numbers), strays)
            percent = any(word.endswith("%") for word in numbers)
            return replace(heading, samples=values, unit=heading.unit or "%" * percent)
        if any(isinstance(piece, np.ndarray) for piece in pieces):
            spelt = [pa.array(p).cast(pa.string()) for p in pieces]
            return to_column(source, heading, spelt, text=True)
    # An apostrophe is how a spreadsheet is told that =1+1 is text.
    labels = {word: re.sub(r"^'(?=[-=+@])", "", tidy(word, 2000)) for word in words}
    codes = {label: code for code, label in enumerate(sorted(set(labels.values())), 1)}
    values = _look_up(parts, {word: codes[label] for word, label in labels.items()})
    table = {code: label for label, code in codes.items()}
    return replace(heading, samples=values, discrete=True, text=True, labels=table)


def _look_up(parts: Sequence[Piece], meanings: dict[str, float]) -> Floats:
    def look_up(part: Any) -> Floats:
        table = np.array(
            [meanings.get(word, np.nan) for word in part.dictionary.to_pylist()], float
        )
        return table.take(np.asarray(part.indices))

    return np.concatenate([p if isinstance(p, np.ndarray) else look_up(p) for p in parts])


def _is_measured(heading: Curve, values: Floats, strays: int) -> bool:
    """Whether a column of both numbers and words is a measurement with remarks, or classes."""
    present = values[~np.isnan(values)]
    family = guess_family(heading.name, heading.unit)
    if not present.size or (family and family.discrete):
        return False
    if family:
        return True
    kinds = np.unique(present)
    return kinds.size > strays and (kinds.size > 30 or bool(np.any(kinds != np.rint(kinds))))


def _note_liberties(source: Source, name: str, numbers: list[str], strays: list[str]) -> None:
    if below := next((word for word in numbers if word.startswith(("<", "≤"))), None):
        source.note(f"{name}: values such as {below} were read as half the detection limit.")
    if above := next((word for word in numbers if word.startswith((">", "≥"))), None):
        source.note(f"{name}: values such as {above} were read as the limit itself.")
    if strays:
        source.note(f"{name}: words such as “{tidy(strays[0], 40)}” were treated as missing.")
