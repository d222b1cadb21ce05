"""Work too long for a request. Its `runs` row is the truth; a message only names the row."""

from app.services.jobs.job import Job
from app.services.jobs.parts import Outcome
from app.services.jobs.submitting import cancel, enqueue
from app.services.jobs.work import Work, inline_context

__all__ = ["Job", "Outcome", "Work", "cancel", "enqueue", "inline_context"]
