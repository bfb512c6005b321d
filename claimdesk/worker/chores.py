"""Periodic work. Celery beat schedules it; the embedded worker gives each chore a thread."""

from collections.abc import Callable
from dataclasses import dataclass

from claimdesk.services.desk import Desk
from claimdesk.services.indexing import index_pending_reports


@dataclass(frozen=True, slots=True)
class Chore:
    # Must be safe to run twice at once, and cheap when nothing is due.
    run: Callable[[Desk], object]
    every_seconds: float


CHORES = [
    Chore(index_pending_reports, 30),
]
