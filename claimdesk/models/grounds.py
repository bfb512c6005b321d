"""Which spans a rationale is written from."""

import re

from claimdesk.domain import Finding, Span, Stance, Verdict
from claimdesk.models.faithfulness import content_words
from claimdesk.models.wording import JUDGEMENTS

SOURCE_CHARACTERS = 420
# "That is false" has fewer content words than this, and is no reason on its own.
SUBSTANCE = 4
# A second span is used only if its merit comes this close to the first one's.
RUNNER_UP = 0.3

# A writer saying what was asked or heard, not what was found.
_ASKS = re.compile(
    r"\b(asked|wonder(ed|ing)|(decided|wanted|set out) to|reached out|contacted|alleg(es|ed)"
    r"|posts? (say|claim)s?|rumou?rs?)\b",
    re.I,
)

# A span and its number in the evidence.
Cited = tuple[int, Span]


def has_substance(text: str) -> bool:
    return len(content_words(text)) >= SUBSTANCE and not text.endswith("?")


def grounds(claim: str, finding: Finding) -> list[list[Cited]]:
    """Return the spans behind each part of the explanation: one part, or two if mixed."""
    if finding.verdict is Verdict.NOT_ENOUGH_EVIDENCE or not finding.evidence:
        return []
    asked, judgement = content_words(claim), JUDGEMENTS.get(finding.verdict)

    def merit(cited: Cited) -> float:
        number, text = cited[0], cited[1].text
        addresses = len(asked & content_words(text)) / max(len(asked), 1)
        rules = bool(judgement and judgement.search(text))
        stalls = not has_substance(text) or (bool(_ASKS.search(text)) and not rules)
        return min(addresses, 0.6) + 0.2 * rules - 0.1 * number - stalls

    ranked = sorted(enumerate(finding.evidence, 1), key=merit, reverse=True)
    pro, con = ([c for c in ranked if c[1].stance is s] for s in (Stance.SUPPORTS, Stance.REFUTES))
    if finding.verdict is Verdict.MIXED and pro and con:
        return [pro[:1], con[:1]]
    side = {Verdict.SUPPORTED: pro, Verdict.REFUTED: con}.get(finding.verdict, pro + con)
    best = (side or ranked)[:2]
    fits = sum(len(span.text) for _, span in best) <= SOURCE_CHARACTERS
    close = merit(best[-1]) >= max(merit(best[0]) - RUNNER_UP, -0.5)
    return [best if fits and close else best[:1]]
