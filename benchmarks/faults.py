"""The full fault run, with the default 30 s lease. It takes about five minutes.

python -m benchmarks.faults [CLAIMS]
"""

import sys
import tempfile
from pathlib import Path

from claimdesk.services.results import result_of
from tests.cluster.faults import run_faults
from tests.cluster.rig import Rig, wrong_endings
from tests.servers import all_started


def main(claims):
    with (
        tempfile.TemporaryDirectory() as folder,
        all_started() as servers,
        Rig(Path(folder), *servers) as rig,
    ):
        run_faults(rig, claims)
        wrong = wrong_endings(rig.desk, rig.accepted)
        poison = result_of(rig.desk, "poison")["status"]
    print(f"{len(rig.accepted):,} claims accepted, {len(wrong)} without exactly one right verdict")
    for id_, ending in wrong.items():
        print(id_, ending)
    return bool(wrong) or poison != "failed"


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5_000))
