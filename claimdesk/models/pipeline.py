"""The default profile: shortlist, rank, select with CofCED, read, and rationalize with ExClaim."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from more_itertools import chunked

from claimdesk.domain import Case, Finding, Verifier
from claimdesk.models import selector
from claimdesk.models.cofced import CofCED
from claimdesk.models.decision import decide, declined
from claimdesk.models.exclaim import Rationalizer
from claimdesk.models.language import english_part
from claimdesk.models.paper.verifier import PaperVerifier
from claimdesk.models.ranker import Candidates, Ranker, RankerTuning
from claimdesk.models.reader import MAX_CLAIM_TOKENS, Passage, Reader
from claimdesk.models.runtime import Runtime, choose_runtime
from claimdesk.models.shortlist import Sentence, Shortlister
from claimdesk.models.weights import RANKER, READER, SELECTOR, Weights
from claimdesk.settings import Settings

CLAIMS_PER_PART = 16
TOO_LONG = "The claim is too long to check as one statement. Submit its parts one by one."


class DefaultVerifier:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        weights = Weights.read(settings.weights_dir)
        # A GPU reads one part of a batch while the processor splits and tokenises the next.
        self.overlaps = runtime.gpu
        self.version = weights.version
        self.calibration = weights.calibration()
        self.shortlist = Shortlister()
        ranking = RankerTuning()
        weights.fill(ranking, RANKER)
        self.ranker = Ranker(runtime, ranking, settings.models_dir)
        # It is small and steps through reports one by one, so it stays on the CPU.
        self.selector = CofCED(selector.CONFIG)
        weights.fill(self.selector, SELECTOR)
        self.reader = Reader(runtime, settings.models_dir)
        weights.fill(self.reader.tuning, READER)
        self.rationalizer = Rationalizer(runtime, settings.models_dir, self.reader.entailment)

    def verify(self, cases: Sequence[Case]) -> list[Finding]:
        if not self.overlaps:
            return self._read(*self._prepare(cases))
        with ThreadPoolExecutor(1) as pool:
            parts = pool.map(self._prepare, chunked(cases, CLAIMS_PER_PART))
            return [finding for part in parts for finding in self._read(*part)]

    def _prepare(self, cases: Sequence[Case]) -> tuple[list[Finding], dict[int, Passage]]:
        """Return a declined finding for each claim, and the passages of those that can be read."""
        findings: list[Finding] = []
        shortlists: dict[int, tuple[str, list[Sentence]]] = {}
        for index, case in enumerate(cases):
            english, reason = english_part(case, self.reader.knows)
            # Reading only its beginning could support a claim whose end is false.
            if not reason and len(self.reader.tokens(case.claim)) > MAX_CLAIM_TOKENS:
                reason = TOO_LONG
            findings.append(declined(reason))
            if not reason and (sentences := self.shortlist(english)):
                shortlists[index] = case.claim, sentences

        passages = {}
        encoded = self.ranker([Candidates.of(*each) for each in shortlists.values()])
        pairs = zip(shortlists.values(), encoded, strict=True)
        ranked = [selector.Ranked(*each, tensors) for each, tensors in pairs]
        for index, picks in zip(shortlists, selector.select(self.selector, ranked), strict=True):
            if (passage := self.reader.passage(cases[index].claim, picks)).picks:
                passages[index] = passage
        return findings, passages

    def _read(self, findings: list[Finding], passages: dict[int, Passage]) -> list[Finding]:
        readings = self.reader.read(list(passages.values()))
        for (index, passage), reading in zip(passages.items(), readings, strict=True):
            findings[index] = decide(passage, reading, self.calibration)
        return findings

    def rationalize(self, cases: Sequence[Case], findings: Sequence[Finding]) -> list[str]:
        return self.rationalizer(cases, findings)


def load_verifier(settings: Settings) -> Verifier:
    """Load every model, downloading those that are missing. Raises Unavailable."""
    verifier = PaperVerifier if settings.profile == "paper" else DefaultVerifier
    return verifier(settings, choose_runtime(settings.device))
