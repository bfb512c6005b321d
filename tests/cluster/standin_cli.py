"""The claimdesk command on the stand-in model, with the means to catch a worker in mid-batch.

While the file TRAPS/<stage> exists, the first process to lease a batch of that stage writes its
process id and its claims to TRAPS/<stage>.caught, and waits for that file to be removed.
"""

import json
import os
import signal
import time
from pathlib import Path

from claimdesk.cli.main import main
from claimdesk.storage import jobs
from claimdesk.worker import model_stage
from claimdesk.worker.retrieval_stage import RetrievalStage
from tests.standin import StandIn

POISON = "This claim kills the worker that reads it."
ENDLESS = "This claim never ends."


class Mortal(StandIn):
    def verify(self, cases):
        claims = [case.claim for case in cases]
        if POISON in claims:
            os.kill(os.getpid(), signal.SIGKILL)
        if ENDLESS in claims:
            time.sleep(3600)
        return super().verify(cases)


def with_trap(process, traps):
    def trapped(self, lease):
        mine, caught = traps / str(os.getpid()), traps / f"{self.stage}.caught"
        try:
            (traps / self.stage).rename(mine)
        except FileNotFoundError:
            return process(self, lease)
        mine.write_text(json.dumps({"pid": os.getpid(), "ids": [row.id for row in lease.rows]}))
        mine.rename(caught)
        while caught.exists():
            time.sleep(0.05)
        try:
            return process(self, lease)
        finally:
            (traps / f"{self.stage}.left").touch()

    return trapped


if __name__ == "__main__":
    model_stage.load_default_verifier = Mortal
    if traps := os.environ.get("TRAPS"):
        for stage in (RetrievalStage, model_stage.ModelStage):
            stage.process = with_trap(stage.process, Path(traps))
    if os.environ.get("WITHOUT_LEASE_CHECK"):
        jobs.lock_held = lambda connection, lease: {row.key for row in lease.rows}
    main(prog_name="claimdesk")
