"""Which sentences are evidence, where only an explanation is given (CofCED, Appendix A.2)."""

from collections.abc import Sequence

from rouge_score.rouge_scorer import RougeScorer
from torch import Tensor

COSINE = 0.6
ROUGE = {"rouge1": 0.1, "rouge2": 0.0, "rougeL": 0.1}

_SCORER = RougeScorer(list(ROUGE), use_stemmer=True)


def oracle_sentences(
    sentences: Sequence[str], explanation: Sequence[str], cosines: Tensor
) -> list[bool]:
    """Mark the sentences that pass all four thresholds against one sentence of the explanation.

    `cosines` is [sentences, explanation sentences], from a sentence encoder.
    """
    marks = [False] * len(sentences)
    for row, column in (cosines > COSINE).nonzero().tolist():
        if not marks[row]:
            scores = _SCORER.score(explanation[column], sentences[row])
            marks[row] = all(scores[name].fmeasure > least for name, least in ROUGE.items())
    return marks
