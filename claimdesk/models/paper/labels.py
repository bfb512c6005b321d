"""The verdict that each label of a training set stands for."""

import re

from claimdesk.domain import Verdict

_VERDICTS = {
    **{verdict.replace("_", "-"): verdict for verdict in Verdict},
    **dict.fromkeys(("true", "mostly-true", "supports"), Verdict.SUPPORTED),
    **dict.fromkeys(("half", "half-true", "barely-true", "mostly-false", "mixture"), Verdict.MIXED),
    **dict.fromkeys(("false", "pants-fire", "pants-on-fire", "refutes"), Verdict.REFUTED),
}


def verdict_for(label: str) -> Verdict | None:
    return _VERDICTS.get(re.sub(r"[\s_]+", "-", label.strip().lower()))
