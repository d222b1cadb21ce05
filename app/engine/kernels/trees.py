"""Walks rows down trees without branching, several at a time, so that their loads overlap."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.logs.arrays import Floats, Ints

ABREAST = 16


@njit(cache=True, nogil=True)
def add_leaves(
    x: NDArray[np.float32],
    nodes: NDArray[np.uint32],
    leaf: NDArray[np.uint32],
    values: NDArray[np.float32],
    roots: Ints,
    output: Ints,
    scores: Floats,
) -> None:
    """Adds each tree's leaf to the scores. `x` is padded to a multiple of `ABREAST` rows.

    A node is four words: column, threshold, left child, right child. A leaf is its own child.
    """
    words, thresholds, cells = nodes.ravel(), nodes.ravel().view(np.float32), x.ravel()
    inputs, width = np.uint64(x.shape[1]), np.uint64(values.shape[1])
    one, two, four = np.uint64(1), np.uint64(2), np.uint64(4)
    at = np.empty(ABREAST, np.uint64)
    for tree in range(len(roots)):
        column = np.uint64(output[tree])
        for first in range(0, len(scores), ABREAST):
            at[:] = roots[tree]
            moved = one
            while moved:
                moved = np.uint64(0)
                for lane in range(ABREAST):
                    node = at[lane]
                    word = node * four
                    value = cells[np.uint64(first + lane) * inputs + words[word]]
                    child = np.uint64(words[word + two + np.uint64(value > thresholds[word + one])])
                    moved |= child ^ node
                    at[lane] = child
            for lane in range(min(ABREAST, len(scores) - first)):
                row, found = np.uint64(first + lane), leaf[at[lane]]
                if width == one:
                    scores[row, column] += values[found, 0]
                else:
                    for step in range(width):
                        scores[row, column + step] += values[found, step]


def warm_up() -> None:
    none = np.zeros(0, np.int64)
    single = np.zeros((0, 1), np.float32)
    nodes = np.zeros((0, 4), np.uint32)
    add_leaves(single, nodes, np.zeros(0, np.uint32), single, none, none, np.zeros((0, 1)))
