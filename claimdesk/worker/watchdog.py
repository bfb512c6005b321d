"""What each distributed worker does on the side, whatever its kind."""

import os
import signal
import socket
import time
from contextlib import suppress

from claimdesk.domain import ClaimdeskError, Unavailable
from claimdesk.migrations import require_current
from claimdesk.services.desk import Desk

WATCH_SECONDS = 10


def watch(desk: Desk, main_process: int) -> None:
    """Touch the file that container health checks read, and stop when the schema moves on."""
    alive = desk.settings.home / "alive" / socket.gethostname()
    while True:
        with suppress(OSError):
            alive.parent.mkdir(parents=True, exist_ok=True)
            alive.touch()
        try:
            require_current(desk.database)
        except Unavailable:
            pass
        except ClaimdeskError:
            os.kill(main_process, signal.SIGTERM)
            return
        time.sleep(WATCH_SECONDS)
