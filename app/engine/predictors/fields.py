"""Array fields that check their own type, dimensions and values."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pydantic import PlainValidator


def array_of(dtype: DTypeLike, dimensions: int) -> PlainValidator:
    """Accepts finite numbers that fit `dtype`, and makes them contiguous for compiled code."""

    def checked(given: object) -> NDArray[Any]:
        if not isinstance(given, np.ndarray) or given.ndim != dimensions:
            raise ValueError(f"must be an array of {dimensions} dimensions")
        if not np.can_cast(given.dtype, dtype, "same_kind"):
            raise ValueError(f"must hold {np.dtype(dtype)}, not {given.dtype}")
        with np.errstate(over="ignore"):
            array = np.require(given, dtype, ["C", "W", "A"])
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError("must hold finite numbers")
        return array

    return PlainValidator(checked)


Vector = Annotated[NDArray[np.float64], array_of(np.float64, 1)]
Matrix = Annotated[NDArray[np.float64], array_of(np.float64, 2)]
Indices = Annotated[NDArray[np.int64], array_of(np.int64, 1)]
