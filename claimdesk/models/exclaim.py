"""ExClaim's explanation (Gurrapu et al. 2022): a BART rationale, checked and cited."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import torch
from tokenizers import Tokenizer

from claimdesk.domain import Case, Finding, Span, Verdict
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models import faithfulness, hub
from claimdesk.models.grounds import Cited, grounds, has_substance
from claimdesk.models.networks.bart import Bart
from claimdesk.models.networks.checkpoint import load_tokenizer
from claimdesk.models.runtime import Runtime, map_batches
from claimdesk.models.wording import FUNCTION_WORDS

SUMMARY_TOKENS = 72
MAX_SOURCE_TOKENS = 400
# Sixteen usual sources, whose keys and values take 150 MB.
BATCH_TOKENS = 2048
UNDECIDED = "There is not enough evidence to decide."
NOTHING_FOUND = "There is not enough evidence, because no report addresses the claim."

# A report's own footnote marks would read as our citations.
FOOTNOTE = re.compile(r"\s*\[\d+\]")
_CONNECTIVE = re.compile(
    r"^(But|And|So|Yet|(However|In fact|Indeed|Still|Also|Instead|Overall|For example"
    r"|In other words|Well),) +(?=\w)"
)
# These open a sentence without being part of the name that follows.
_OPENERS = FUNCTION_WORDS | frozenset(
    "across although among despite even last like once since though unlike until within".split()  # noqa: SIM905
)
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")

Entailment = Callable[[Sequence[tuple[str, str]]], list[float]]


@dataclass(frozen=True, slots=True)
class _Statement:
    text: str
    sources: tuple[Cited, ...]
    quoted: bool = False

    @property
    def marks(self) -> str:
        return "".join(f"[{number}]" for number, _ in self.sources)


def _plain(span: Span) -> str:
    return " ".join(FOOTNOTE.sub("", span.text).split())


def _source_text(span: Span) -> str:
    text = _CONNECTIVE.sub("", _plain(span)).translate(_STRAIGHT_QUOTES)
    return text[:1].upper() + text[1:]


def _quote(cited: Cited, finding: Finding) -> _Statement:
    """Quote a span exactly. A bare ruling comes with the sentence that it rules on."""
    span, sources = cited[1], [cited]
    if not has_substance(span.text):
        sources[:0] = [
            (number, other)
            for number, other in enumerate(finding.evidence, 1)
            if other.report == span.report and 0 <= span.start - other.end <= 4
        ]
    return _Statement(" and ".join(f"“{_plain(s)}”" for _, s in sources), tuple(sources), True)


def _render(statements: Sequence[_Statement], tokenizer: Tokenizer) -> str:
    """Join cited statements into text that can follow "because"."""
    parts = []
    for statement in statements:
        lead = "A report states " if statement.quoted else ""
        parts.append(f"{lead}{statement.text.rstrip('.!')} {statement.marks}.")
    text = " ".join(parts)
    return text if _opens_with_name(text, tokenizer) else text[0].lower() + text[1:]


def _opens_with_name(text: str, tokenizer: Tokenizer) -> bool:
    opening = re.match(r"(A|[A-Z][a-z]+)\b(?!\.)( [A-Z]| says)?", text)
    if opening is None:
        return True
    word = opening[1].lower()
    if word in _OPENERS:
        return False
    if opening[2] and not word.endswith("ing"):
        return True
    # BART's vocabulary is in order of frequency, and a name is more frequent with its capital.
    lower, upper = (tokenizer.token_to_id(f"\u0120{form}") for form in (word, opening[1]))
    return lower is None or (upper is not None and upper < lower)


def _explanation(finding: Finding, parts: Sequence[str]) -> str:
    if finding.reason or not finding.evidence:
        return finding.reason or NOTHING_FOUND
    if finding.verdict is Verdict.NOT_ENOUGH_EVIDENCE:
        closest = _quote((1, finding.evidence[0]), finding)
        return f"{UNDECIDED} The closest is {closest.text} {closest.marks}."
    if len(parts) == 2:
        return f"The evidence is mixed. For the claim, {parts[0]} Against it, {parts[1]}"
    if finding.verdict is Verdict.MIXED:
        return f"The evidence is mixed on the claim because {parts[0]}"
    verb = "supports" if finding.verdict is Verdict.SUPPORTED else "refutes"
    return f"The evidence {verb} the claim because {parts[0]}"


class Rationalizer:
    def __init__(self, runtime: Runtime, models_dir: Path | None, entailment: Entailment) -> None:
        folder = hub.locate(hub.SUMMARIZER, models_dir)
        self.runtime, self.entailment = runtime, entailment
        self.network, self.tokenizer = Bart(folder, runtime), load_tokenizer(folder)
        self.tokenizer.enable_truncation(MAX_SOURCE_TOKENS)
        glue = [form for word in FUNCTION_WORDS for form in (f" {word}", f" {word.title()}")]
        glue += [".", ",", *(word.title() for word in FUNCTION_WORDS)]
        encoded = self.tokenizer.encode_batch(glue, add_special_tokens=False)
        self.glue = sorted({each.ids[0] for each in encoded if len(each) == 1})
        # How many generated sentences were "copied", "entailed", or "replaced" by a quote.
        self.outcomes: Counter[str] = Counter()

    @torch.no_grad()
    def summarize(self, texts: Sequence[str]) -> list[str]:
        """Summarise each text, in its own words and function words."""

        def run(batch: list[tuple[int, ...]], _: int) -> list[list[int]]:
            return self.network.generate(list(map(list, batch)), self.glue, SUMMARY_TOKENS)

        sources = [each.ids for each in self.tokenizer.encode_batch(list(texts))]
        # A batch's passes are shared, so it pays to fill it, and like lengths waste least.
        ordered = sorted(set(map(tuple, sources)), key=lambda source: (len(source), source))
        tokens = map_batches(run, ordered, len, self.runtime, BATCH_TOKENS, step=128)
        summaries = dict(zip(ordered, self.tokenizer.decode_batch(tokens), strict=True))
        return [summaries[tuple(source)].strip() for source in sources]

    def __call__(self, cases: Sequence[Case], findings: Sequence[Finding]) -> list[str]:
        chosen = [grounds(c.claim, finding) for c, finding in zip(cases, findings, strict=True)]
        groups = [group for each in chosen for group in each]
        summaries = self.summarize([" ".join(_source_text(s) for _, s in g) for g in groups])
        drafts = [_draft(summary, group) for summary, group in zip(summaries, groups, strict=True)]
        sound = self._sound([statement for draft in drafts for statement in draft])
        remaining = iter(drafts)
        explanations = []
        for finding, each in zip(findings, chosen, strict=True):
            repaired = [_repair(next(remaining), sound, group, finding) for group in each]
            explanations.append(
                _explanation(finding, [_render(r, self.tokenizer) for r in repaired])
            )
        return explanations

    def _sound(self, statements: Sequence[_Statement]) -> set[_Statement]:
        copied, doubtful = set(), {}
        for statement in statements:
            sources = [_source_text(span) for _, span in statement.sources]
            if faithfulness.is_verbatim(statement.text, " ".join(sources)):
                copied.add(statement)
            elif faithfulness.keeps_to(statement.text, sources):
                doubtful[statement] = (" ".join(sources), statement.text)
        scores = zip(doubtful, self.entailment(list(doubtful.values())), strict=True)
        sound = {*copied, *(s for s, score in scores if score >= faithfulness.LEAST_ENTAILMENT)}
        for statement in statements:
            passed = "copied" if statement in copied else "entailed"
            self.outcomes[passed if statement in sound else "replaced"] += 1
        return sound


def _draft(summary: str, group: list[Cited]) -> list[_Statement]:
    """Return the summary's first whole sentence about each span, citing what it draws on."""
    found: dict[tuple[Cited, ...], _Statement] = {}
    for start, end in sentence_spans(summary):
        text = summary[start:end]
        if re.search(r"\w.*[.!]['\")]*$", text):
            content = faithfulness.content_words(text)
            alone = [(c,) for c in group if content <= faithfulness.content_words(c[1].text)]
            sources = alone[0] if alone else tuple(group)
            if not any(a == b for known in found for a, b in product(known, sources)):
                found[sources] = _Statement(text, sources)
    return list(found.values())


def _repair(
    draft: list[_Statement], sound: set[_Statement], group: list[Cited], finding: Finding
) -> list[_Statement]:
    """Put a quote in place of each unsound sentence, and of the best span if BART left it out."""
    kept = [s for s in draft if s in sound and has_substance(s.text)]
    owed = {group[0], *(statement.sources[0] for statement in draft)}
    owed -= {cited for statement in kept for cited in statement.sources}
    statements = kept + [_quote(cited, finding) for cited in owed]
    return sorted(statements, key=lambda statement: group.index(statement.sources[-1]))
