"""A quick stand-in for the models, for tests of everything around them."""

import re

from claimdesk.domain import Finding, Scores, Span, Stance, Verdict
from claimdesk.storage import claims
from claimdesk.worker.embedded import work_until

SCORES = Scores(0.9, 0.6, 0.8, 0.7, 0.9)


def words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


class StandIn:
    """A sentence that shares two words with the claim supports it, or with "not" refutes it."""

    version = "stand-in"

    def __init__(self, settings=None):
        pass

    def verify(self, cases):
        return [self.finding(case) for case in cases]

    def rationalize(self, cases, findings):
        return [
            f"The evidence says: {finding.evidence[0].text} [1]"
            if finding.evidence
            else "There is not enough evidence."
            for finding in findings
        ]

    def finding(self, case):
        claim = words(case.claim)
        evidence = tuple(
            Span(report.id, *sentence.span(), sentence[0], self.stance(sentence[0]), SCORES)
            for report in case.reports[:5]
            for sentence in re.finditer(r"[^.\s][^.\r\n]*\.?", report.text)
            if len(claim & words(sentence[0])) >= 2
        )[:5]
        verdict = {
            frozenset(): Verdict.NOT_ENOUGH_EVIDENCE,
            frozenset([Stance.SUPPORTS]): Verdict.SUPPORTED,
            frozenset([Stance.REFUTES]): Verdict.REFUTED,
        }.get(frozenset(span.stance for span in evidence), Verdict.MIXED)
        return Finding(verdict, {v: 0.85 if v is verdict else 0.05 for v in Verdict}, evidence)

    def stance(self, sentence):
        return Stance.REFUTES if " not " in sentence else Stance.SUPPORTS


def drain(desk, load=StandIn):
    """Work every queued claim in this process."""

    def finished():
        with desk.database.read() as connection:
            return claims.count_unfinished(connection) == 0

    work_until(desk, finished, print, load)
