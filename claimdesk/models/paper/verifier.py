"""The paper profile's Verifier: CofCED extracts, BART summarises, and T5 judges the summary."""

import math
from collections.abc import Sequence

from cachetools import LRUCache

from claimdesk.domain import Case, Finding, Span, Verdict
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models import cofced, faithfulness
from claimdesk.models.decision import declined
from claimdesk.models.exclaim import FOOTNOTE, NOTHING_FOUND
from claimdesk.models.language import english_part
from claimdesk.models.paper.copa import Chooser, question
from claimdesk.models.paper.distilbert import DistilBert
from claimdesk.models.paper.reading import read_case
from claimdesk.models.paper.summarizer import Summarizer, source_text
from claimdesk.models.paper.weights import PaperWeights
from claimdesk.models.runtime import Runtime
from claimdesk.settings import Settings

CACHED_RATIONALES = 2_000
# ExClaim's template has the first two.
OPENINGS = {
    Verdict.SUPPORTED: "The evidence supports the claim because",
    Verdict.REFUTED: "The evidence refutes the claim because",
    Verdict.MIXED: "The evidence is mixed on the claim because",
    Verdict.NOT_ENOUGH_EVIDENCE: "There is not enough evidence to decide the claim.",
}

Probabilities = dict[Verdict, float]


class PaperVerifier:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.judge, self.drop_outlets = settings.paper_verdict, settings.paper_drop_outlets
        self.chooser = Chooser(runtime, settings.models_dir)
        self.adapter = self.chooser.new_adapter()
        self.weights = PaperWeights.read(settings.weights_dir, self.adapter)
        self.version = f"paper-{self.judge}{'-filtered' * self.drop_outlets}-{self.weights.version}"
        self.encoder = DistilBert(runtime, settings.models_dir)
        self.summarizer = Summarizer(runtime, settings.models_dir)
        # T5's verdict needs the rationale that rationalize() is asked for next.
        self._rationales: LRUCache = LRUCache(CACHED_RATIONALES)

    def verify(self, cases: Sequence[Case]) -> list[Finding]:
        findings = [self._extract(case) for case in cases]
        if self.judge == "cofced":
            return findings
        read = [place for place, finding in enumerate(findings) if finding.evidence]
        rationales = self._summarize([findings[place].evidence for place in read])
        questions = [
            question(cases[p].claim, text) for p, text in zip(read, rationales, strict=True)
        ]
        for place, logits in zip(read, self.chooser(questions, self.adapter), strict=True):
            supports, refutes = logits.softmax(0).tolist()
            chances = dict.fromkeys(Verdict, 0.0)
            chances.update({Verdict.SUPPORTED: supports, Verdict.REFUTED: refutes})
            if self.judge == "both":
                chances = combine(dict(findings[place].probabilities), chances)
            findings[place] = _finding(chances, findings[place].evidence)
        return findings

    def rationalize(self, cases: Sequence[Case], findings: Sequence[Finding]) -> list[str]:
        rationales = iter(self._summarize([f.evidence for f in findings if f.evidence]))
        return [
            f"{OPENINGS[finding.verdict]} {cite(next(rationales), finding.evidence)}"
            if finding.evidence
            else finding.reason or NOTHING_FOUND
            for finding in findings
        ]

    def _extract(self, case: Case) -> Finding:
        english, reason = english_part(case, self.encoder.knows)
        if reason or not (reports := read_case(english, self.drop_outlets)):
            return declined(reason)
        vectors = self.encoder([case.claim, *(s.text for report in reports for s in report)])
        rows = vectors[1:].split([len(report) for report in reports])
        extraction = self.weights.extractor(reports, cofced.Input(vectors[0], rows))
        chances = dict.fromkeys(Verdict, 0.0)
        for verdict, chance in zip(self.weights.verdicts, extraction.probabilities, strict=True):
            chances[verdict] += float(chance)
        return _finding(chances, extraction.evidence)

    def _summarize(self, evidence: Sequence[Sequence[Span]]) -> list[str]:
        sources = [source_text(spans) for spans in evidence]
        known = {text: self._rationales[text] for text in sources if text in self._rationales}
        missing = [text for text in dict.fromkeys(sources) if text not in known]
        for source, rationale in zip(missing, self.summarizer(missing), strict=True):
            known[source] = self._rationales[source] = rationale
        return [known[source] for source in sources]


def _finding(chances: Probabilities, evidence: tuple[Span, ...]) -> Finding:
    return Finding(max(chances, key=chances.__getitem__), chances, evidence)


def combine(head: Probabilities, copa: Probabilities) -> Probabilities:
    """Keep CofCED's chance of taking a side, and divide it by the mean of both models' log odds."""
    sides = (Verdict.SUPPORTED, Verdict.REFUTED)
    votes = {side: math.sqrt(head[side] * copa[side]) + 1e-12 for side in sides}
    share = sum(head[side] for side in sides) / sum(votes.values())
    return head | {side: vote * share for side, vote in votes.items()}


def cite(rationale: str, evidence: Sequence[Span]) -> str:
    """Cite a span after each sentence that keeps to its words. The rest stay as BART wrote them."""
    parts = []
    for start, end in sentence_spans(rationale):
        text = rationale[start:end]
        sources = (
            n for n, span in enumerate(evidence, 1) if faithfulness.keeps_to(text, [span.text])
        )
        number = next(sources, None) if faithfulness.content_words(text) else None
        text = FOOTNOTE.sub("", text)
        parts.append(f"{text} [{number}]" if number else text)
    return " ".join(parts)
