"""One declaration per algorithm. Any module here that declares a `kind` is found."""

from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from app.engine.algorithms.base import Algorithm
from app.engine.kinds import kinds

ALGORITHMS: dict[str, type[Algorithm]] = dict(sorted(kinds(__name__, Algorithm).items()))

if TYPE_CHECKING:
    AnyAlgorithm = Algorithm
else:
    AnyAlgorithm = Annotated[Union[*ALGORITHMS.values()], Field(discriminator="kind")]

__all__ = ["ALGORITHMS", "Algorithm", "AnyAlgorithm"]
