"""The frozen spec of a piece of work."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from app.logs.refusal import Refusal

if TYPE_CHECKING:
    from app.services.jobs.work import Work

_KINDS: dict[str, type["Job"]] = {}


class Job(BaseModel, ABC, frozen=True):
    """Subclass it anywhere under `app.services`, with a literal default for `kind`."""

    kind: str

    @abstractmethod
    def execute(self, work: "Work") -> BaseModel | None:
        """Does the work and returns the run's result. A `Refusal` fails the run with its message.

        A run whose worker dies is executed again, so a job adds rows only in the transaction
        in which it calls `work.finish`.
        """

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        kind = cls.model_fields["kind"].default
        if isinstance(kind, str):
            _KINDS[kind] = cls


def job_from(spec: dict[str, Any]) -> Job:
    if spec["kind"] not in _KINDS:
        raise Refusal(f"This worker knows no job called {spec['kind']}. Upgrade the worker.")
    return _KINDS[spec["kind"]].model_validate(spec)
