"""Sets Python's cycle collector for a process that handles a field's worth of small objects."""

import gc

_OBJECTS_BETWEEN_PASSES = 100_000
"""The default has a page of a thousand wells spend a third of its time in passes."""


def settle() -> None:
    """Call it once the libraries are loaded. No later pass looks at them."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_PASSES)
