"""CofCED, ExClaim and the verdict reader. Nothing else imports torch."""

import os

# OpenMP reads this when torch is first imported. By default a waiting thread spins 300,000 times,
# and so holds a core that the thread it waits for needs, whenever another process is busy.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
