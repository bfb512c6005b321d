"""CofCED (Yang et al. 2022): choose reports, then sentences, then a label.

Shapes: B claims, M reports in all, at most R reports a claim and T sentences a report.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

ABLATIONS = ("reports", "sentences", "relevance", "richness", "salience", "redundancy")


@dataclass(frozen=True, slots=True)
class Config:
    """The defaults are the paper's. The last two fields are our additions."""

    labels: tuple[str, ...]
    vector_width: int = 768
    width: int = 768
    top_reports: int = 12
    # None is the paper's soft threshold, one over the report's length.
    threshold: float | None = None
    dropout: float = 0.4
    # Parts to leave out, from ABLATIONS (the paper's Table 3).
    without: tuple[str, ...] = ()
    # Eq. 5 recalls only the previous report; this recalls all of them.
    long_memory: bool = False
    # Numbers that describe each sentence beside the claim.
    cue_width: int = 0


@dataclass(frozen=True, slots=True)
class Input:
    claim: Tensor  # [vector_width]
    # For each report, [its sentences, vector_width + cue_width].
    reports: Sequence[Tensor]


@dataclass(frozen=True, slots=True)
class Output:
    report_logits: Tensor  # [B, R], -inf for padding
    visited: Tensor  # [M, T], true for the sentences of the top reports
    features: Tensor  # [M, T, 4]: relevance, richness, salience, and minus the redundancy
    selected: Tensor  # [M, T]
    label_logits: Tensor  # [B, labels]

    @property
    def sentence_logits(self) -> Tensor:
        return self.features.sum(-1)

    @property
    def scores(self) -> Tensor:
        """[M, T, 5]: the four features and their sum, each between 0 and 1."""
        scores = torch.cat([self.features, self.sentence_logits[..., None]], -1).sigmoid()
        # The fourth term is a penalty: with none, a sentence is wholly new.
        scores[..., 3] = (2 * scores[..., 3]).clamp_max(1)
        return scores


def _max_pool(states: Tensor, mask: Tensor) -> Tensor:
    pooled = states.masked_fill(~mask[..., None], -math.inf).amax(-2)
    return torch.where(mask.any(-1, keepdim=True), pooled, 0)


class CofCED(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        vector, width, cues = config.vector_width, config.width, config.cue_width
        self.document_encoder = nn.LSTM(vector + cues, width // 2, bidirectional=True)
        self.report_attention = nn.Linear(vector, width, bias=False)
        self.relevance = nn.Linear(vector, width, bias=False)
        self.richness = nn.Linear(width, 1)
        self.salience = nn.Linear(width, width, bias=False)
        self.redundancy = nn.Linear(width, width, bias=False)
        if cues:
            self.cue_relevance = nn.Sequential(
                nn.Linear(cues, 48), nn.GELU(), nn.Linear(48, 1, bias=False)
            )
        self.verdict = nn.Sequential(
            nn.Dropout(config.dropout),
            nn.Linear(vector + 2 * width, width),
            nn.ReLU(),
            nn.Linear(width, len(config.labels)),
        )

    def forward(self, cases: Sequence[Input]) -> Output:
        config, root = self.config, math.sqrt(self.config.width)
        claims = torch.stack([case.claim for case in cases])
        inputs = [report for case in cases for report in case.reports]
        counts = [len(case.reports) for case in cases]
        owner = torch.repeat_interleave(torch.tensor(counts, device=claims.device))
        # rows[b, r] is the place of claim b's report r among all M, or -1.
        places = torch.arange(len(inputs), device=claims.device).split(counts)
        rows = pad_sequence(list(places), batch_first=True, padding_value=-1)

        # Eq. 1 and 2.
        packed = pack_sequence(inputs, enforce_sorted=False)
        states, lengths = pad_packed_sequence(self.document_encoder(packed)[0], batch_first=True)
        mask = (torch.arange(states.shape[1]) < lengths[:, None]).to(claims.device)
        reports = _max_pool(states, mask)  # [M, width]

        # Eq. 3, and the three terms of Eq. 4 that do not depend on earlier reports.
        report_scores = (reports * self.report_attention(claims)[owner]).sum(-1) / root
        relevance = (states * self.relevance(claims)[owner, None]).sum(-1) / root
        if config.cue_width:
            cued = self.cue_relevance(torch.cat(inputs)[:, config.vector_width :])
            cued = torch.zeros_like(relevance).masked_scatter(mask, cued)
            relevance = relevance + cued
            report_scores = report_scores + _max_pool(cued[..., None], mask)[:, 0]
        richness = self.richness(states)[..., 0]
        salience = (states * self.salience(reports)[:, None]).sum(-1) / root
        report_logits = report_scores[rows].masked_fill(rows < 0, -math.inf)
        ranked = rows.gather(1, report_logits.argsort(dim=1, descending=True, stable=True))
        if "reports" not in config.without:
            ranked = ranked[:, : config.top_reports]

        # Eq. 4 and 5, visiting each claim's reports from the best down.
        used = states.new_tensor([name not in config.without for name in ABLATIONS[2:]])
        fixed = torch.stack([relevance, richness, salience], -1) * used[:3]
        novelty, visited = torch.zeros_like(relevance), torch.zeros_like(mask)
        memory = states.new_zeros(len(cases), config.width)
        for column in ranked.T:
            row = column[column >= 0]
            recalled = self.redundancy(memory[owner[row]].tanh())
            term = -(states[row] * recalled[:, None]).sum(-1) / root * used[3]
            novelty = novelty.index_copy(0, row, term)
            visited[row] = mask[row]
            chosen = ((fixed[row].sum(-1) + term).sigmoid()[..., None] * states[row]).sum(1)
            remember = memory.index_add if config.long_memory else memory.index_copy
            memory = remember(0, owner[row], chosen)
        features = torch.cat([fixed, novelty[..., None]], -1)
        selected = self._select(features.sum(-1).sigmoid(), visited)

        # Eq. 6 to 9.
        everything = _max_pool(reports[rows], rows >= 0)
        explanation = _max_pool(
            _max_pool(states, selected)[rows], (rows >= 0) & selected.any(1)[rows]
        )
        label_logits = self.verdict(torch.cat([claims, everything, explanation], 1))
        return Output(report_logits, visited, features, selected, label_logits)

    def _select(self, probabilities: Tensor, visited: Tensor) -> Tensor:
        if "sentences" in self.config.without:
            return visited
        if self.config.threshold is not None:
            return visited & (probabilities > self.config.threshold)
        # As in the authors' code: 0.5 for a report of one sentence, and never none.
        threshold = 1 / visited.sum(1, keepdim=True).clamp_min(2)
        best = F.one_hot((probabilities * visited).argmax(1), visited.shape[1]).bool()
        return visited & ((probabilities > threshold) | best)


@dataclass(frozen=True, slots=True)
class Target:
    # For each report, how far each sentence is evidence, from 0 to 1; NaN where unknown.
    sentences: Sequence[Tensor]
    # A place in Config.labels, or -1.
    label: int


def losses(output: Output, targets: Sequence[Target]) -> Tensor:
    """Return the report, sentence and label losses (Eq. 10 to 12), each a mean over claims."""
    device = output.features.device
    counts = [len(target.sentences) for target in targets]
    marks = pad_sequence([s for t in targets for s in t.sentences], batch_first=True).to(device)
    known, marks = output.visited & ~marks.isnan(), marks.nan_to_num()

    # A report is worth checking as far as its best sentence is evidence.
    worth = pad_sequence(list(marks.amax(1).split(counts)), batch_first=True)
    worth = worth / worth.sum(1, keepdim=True).clamp_min(1)
    report = -(worth * output.report_logits.log_softmax(1).clamp_min(-1e4)).sum()

    errors = F.binary_cross_entropy_with_logits(output.sentence_logits, marks, reduction="none")
    totals = torch.stack([part.sum() for part in (errors * known).split(counts)])
    sizes = torch.stack([part.sum() for part in known.split(counts)])
    sentence = (totals / sizes.clamp_min(1).sqrt()).sum()

    labels = torch.tensor([target.label for target in targets], device=device)
    label = F.cross_entropy(output.label_logits, labels, ignore_index=-1, reduction="sum")
    return torch.stack([report, sentence, label]) / len(targets)


def adaptive_weights(history: Sequence[Tensor], temperature: float = 8) -> Tensor:
    """Multi-task adaptive weighting (Eq. B.1, B.2), from each earlier round's mean losses."""
    if len(history) < 2:
        return torch.full((3,), 0.5)
    rates = history[-1] / history[-2].clamp_min(1e-8)
    return 3 * (rates * math.log(len(history) - 1) / temperature).softmax(0)
