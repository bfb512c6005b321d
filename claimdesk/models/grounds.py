"""Which spans a rationale is written from."""

import re

from claimdesk.domain import Finding, Span, Stance, Verdict
from claimdesk.models.faithfulness import content_words, figures
from claimdesk.models.wording import JUDGEMENTS, NEGATION, restated_share

SOURCE_CHARACTERS = 420
# "That is false" has fewer content words than this, and is no reason on its own.
SUBSTANCE = 4
# A second span is used only if its merit comes this close to the first one's.
RUNNER_UP = 0.3

# A writer saying what was asked or heard, not what was found.
_ASKS = re.compile(
    r"\b(asked|wonder(ed|ing)|(decided|wanted|set out) to|reached out|contacted|alleg(es|ed)"
    r"|claim(s|ed|ing)?|argued|tweet(ed)?|post(s|ed)?|ad|meme|rumou?rs?)\b",
    re.I,
)
# A writer, outside quotation marks, saying what is about to be checked. That echoes the claim.
_PLANS = re.compile(
    r"[^\"“]*\bwe(['’]ll| (\w+ )?(wonder(ed)?|(decided|wanted|set out) to|were curious))\b", re.I
)
_SAYS = re.compile(r"\b(said|says|wrote|told|reads)\b")
_QUOTE = re.compile('["“]')
_OPPOSITE = {Verdict.SUPPORTED: Stance.REFUTES, Verdict.REFUTED: Stance.SUPPORTS}

# A span and its number in the evidence.
Cited = tuple[int, Span]


def has_substance(text: str) -> bool:
    return len(content_words(text)) >= SUBSTANCE and not text.endswith("?")


def _only_repeats(claim: str, text: str) -> bool:
    """Whether a sentence has the claim's wording, and no figure or denial of its own."""
    same_sense = bool(NEGATION.search(claim)) == bool(NEGATION.search(text))
    asked = content_words(claim)
    # Without quotation marks, "the bridge stayed open, he said" shares words but is no echo.
    retold = _SAYS.search(text) and len(asked & content_words(text)) >= 0.8 * len(asked)
    quotes = same_sense and restated_share(claim, text) >= 0.4 and (retold or _QUOTE.search(text))
    return bool(quotes) and set(figures(text)) <= set(figures(claim))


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
        echoes = cited[1].stance is Stance.REFUTES and not rules and _only_repeats(claim, text)
        # The order of the evidence is learnt, so it counts for most.
        return min(addresses, 0.5) / 2 + 0.1 * rules - 0.2 * number - (stalls or echoes)

    ranked = sorted(enumerate(finding.evidence, 1), key=merit, reverse=True)
    opposite = _OPPOSITE.get(finding.verdict)
    findings = [c for c in ranked if c[1].stance is not opposite and not _PLANS.match(c[1].text)]
    ranked = findings or ranked
    pro, con = ([c for c in ranked if c[1].stance is s] for s in (Stance.SUPPORTS, Stance.REFUTES))
    if finding.verdict is Verdict.MIXED and pro and con:
        return [pro[:1], con[:1]]
    side = {Verdict.SUPPORTED: pro, Verdict.REFUTED: con}.get(finding.verdict, pro + con)
    best = (side or ranked)[:2]
    fits = sum(len(span.text) for _, span in best) <= SOURCE_CHARACTERS
    close = merit(best[-1]) >= max(merit(best[0]) - RUNNER_UP, -0.5)
    return [best if fits and close else best[:1]]
