"""Shares the cores among blocks of work, in a way that changes no result."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    """Caps the threads that predictors start from this thread. The default is every core."""
    token = _allowed.set(threads)
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed() -> int:
    from joblib import cpu_count

    return _allowed.get() or int(cpu_count())


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Results in the items' order. `work` gains only if it releases the interpreter lock."""
    items = list(items)
    if min(threads, len(items)) <= 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)


def in_blocks(work: Callable[[slice], object], rows: int, size: int) -> None:
    """Calls `work` on each block of rows. Blocks do not depend on the thread count."""
    blocks = [slice(start, start + size) for start in range(0, rows, size)]
    for _ in side_by_side(work, blocks, allowed() if len(blocks) > 1 else 1):
        pass
