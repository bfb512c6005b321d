"""The tables of docs/papers.md. Finished steps are kept in --work, so a stopped run resumes.

python benchmarks/papers.py TABLE DATA --work FOLDER
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import click
import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from claimdesk.domain import Verdict
from claimdesk.evaluation.metrics import Figure, figure, macro_f1, rouge_figures
from claimdesk.models import cofced, hub
from claimdesk.models.paper import corpus, originals, recipe
from claimdesk.models.paper.cofced_training import train_extractor
from claimdesk.models.paper.copa import Chooser, question
from claimdesk.models.paper.copa_training import tune
from claimdesk.models.paper.extractor import Extraction, Extractor
from claimdesk.models.paper.features import Item, encode, evidence_marks
from claimdesk.models.paper.verifier import OPENINGS, combine
from claimdesk.models.paper.weights import PaperWeights
from claimdesk.models.runtime import choose_runtime
from claimdesk.models.training.corpora import read_split
from claimdesk.models.training.examples import Example
from claimdesk.models.training.run import Run
from claimdesk.settings import load_settings

LEAD = 5
# The paper's limit on the sentences of an explanation, for RAWFC.
MOST_SENTENCES = 30
ABLATIONS = [("reports", "sentences"), *((part,) for part in cofced.ABLATIONS), ()]
T5_LARGE = hub.BaseModel("google-t5/t5-large", "150ebc2c4b72291e770f58e6057481c8d2ed331a")
NLI_ANSWERS = ("entailment", "neutral", "contradiction")


def show(name: str, *figures: Figure) -> None:
    cells = (f"{f.name} {f.value:.3f} ({f.low:.3f} to {f.high:.3f})" for f in figures)
    click.echo(f"{name}, {figures[0].claims} claims: {'; '.join(cells)}")


def f1(gold, predicted) -> Figure:
    return figure("macro-F1", macro_f1, np.array(gold), np.array(predicted))


def head_f1(model: Extractor, items: list[Item], results: list[Extraction]) -> Figure:
    """As in `claimdesk evaluate`, the answer is the most probable of the set's own labels."""
    labels = model.network.config.labels
    gold = [labels.index(item.example.label) for item in items]
    return f1(gold, [max(set(gold), key=result.probabilities.__getitem__) for result in results])


@dataclass
class Study:
    data: Path
    run: Run
    claims: int | None

    def dev(self, name: str) -> list[Example]:
        return read_split(self.data, name, "dev")[0][: self.claims]

    @cached_property
    def weights(self) -> PaperWeights:
        return PaperWeights.read(load_settings().weights_dir)

    @cached_property
    def chooser(self) -> Chooser:
        return Chooser(self.run.runtime, self.run.models_dir)

    def summarised(self, examples: list[Example]) -> tuple[list[Item], list[str], list[int]]:
        items, answers = recipe.sided(encode(self.run, examples))
        return items, recipe.rationales(self.run, self.weights.extractor, items), answers

    @cached_property
    def copa_splits(self) -> list[tuple[list[Item], list[str], list[int]]]:
        training = corpus.public_examples(self.data, 0)
        return [self.summarised(each) for each in (training, self.dev("politifact"))]

    def copa(self, items: list[Item], rationales: list[str]) -> torch.Tensor:
        adapter = self.chooser.new_adapter()
        PaperWeights.read(load_settings().weights_dir, adapter)
        pairs = zip(items, rationales, strict=True)
        questions = [question(item.example.case.claim, text) for item, text in pairs]
        return torch.stack(self.chooser(questions, adapter)).softmax(1)


def cofced_table(study: Study) -> None:
    """Tables 2 and 4, with the weights in use. DATA may also be RAWFC's or LIAR-RAW's folder."""
    if originals.is_original(study.data):
        sets = {"test": originals.read_original(study.data, "test")[: study.claims]}
    else:
        sets = {name: study.dev(name) for name in ("rawfc", "politifact")}
    model = study.weights.extractor
    for name, examples in sets.items():
        items = encode(study.run, examples)
        results = [model(item.reports, item.vectors) for item in items]
        show(f"{name}, CofCED", head_f1(model, items, results))
        systems: dict[str, list] = {}
        for item, result, marks in zip(
            items, results, evidence_marks(study.run, items), strict=True
        ):
            texts = [sentence.text for report in item.reports for sentence in report]
            extracts = {
                "LEAD-5": texts[:LEAD],
                "oracle": [t for t, mark in zip(texts, torch.cat(marks), strict=True) if mark == 1],
                "CofCED, threshold": [p.sentence.text for p in result.picks[:MOST_SENTENCES]],
                "CofCED, as shown": [span.text for span in result.evidence],
            }
            for system, sentences in extracts.items() if item.example.explanation else ():
                systems.setdefault(system, []).append((item.example.explanation, sentences))
        for system, pairs in systems.items():
            length = figure("sentences", np.mean, np.array([len(texts) for _, texts in pairs]))
            show(f"{name}, {system}", *rouge_figures(pairs), length)


def ablations(study: Study) -> None:
    """Table 3. A claim gets two other claims' reports beside its own, and two of three are kept."""
    training = {
        "politifact": [e for e in corpus.politifact(study.data, 0, 0.5) if e.label != "mixed"],
        "rawfc": read_split(study.data, "rawfc", "train")[0],
    }
    for name, examples in training.items():
        items, dev = (
            encode(study.run, corpus.with_neighbours(each, count=2))
            for each in (examples, study.dev(name))
        )
        config = cofced.Config(recipe.labels_of(examples), width=96, top_reports=2)
        for without in ABLATIONS:
            model = train_extractor(study.run, items, replace(config, without=without))
            results = [model(item.reports, item.vectors) for item in dev]
            show(
                f"{name}, without {' and '.join(without) or 'nothing'}",
                head_f1(model, dev, results),
            )


def exclaim_table(study: Study) -> None:
    """Table II with the weights in use, and the verdict of both models together."""
    items, rationales, answers = study.summarised(study.dev("politifact"))
    chances = study.copa(items, rationales)
    results = [study.weights.extractor(item.reports, item.vectors) for item in items]
    show("CofCED's head", head_f1(study.weights.extractor, items, results))
    show("ExClaim", f1(answers, chances.argmax(1).tolist()))
    together = []
    for result, copa in zip(results, chances.tolist(), strict=True):
        head = dict(zip(study.weights.verdicts, result.probabilities.tolist(), strict=True))
        both = combine(head, dict(zip(recipe.SIDES, copa, strict=True)))
        together.append(int(both[Verdict.REFUTED] > both[Verdict.SUPPORTED]))
    show("both", f1(answers, together))


def control(half: str, study: Study) -> None:
    """T5 trained and asked in the same way, with half of its question left empty."""
    splits = study.copa_splits
    training, dev = (
        [
            question(item.example.case.claim, "") if half == "claim" else question("", rationale)
            for item, rationale in zip(items, rationales, strict=True)
        ]
        for items, rationales, _ in splits
    )
    adapter = tune(study.run, study.chooser, training, splits[0][2])
    answers = torch.stack(study.chooser(dev, adapter)).argmax(1).tolist()
    show(f"{half} only", f1(splits[1][2], answers))


def word_counts(study: Study) -> None:
    """Cheaper controls: logistic regression on the words of the claim, or of the rationale."""
    splits = study.copa_splits
    halves = {
        "claim": [[item.example.case.claim for item in items] for items, _, _ in splits],
        "rationale": [rationales for _, rationales, _ in splits],
    }
    for half, (training, dev) in halves.items():
        model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(training, splits[0][2])
        show(f"words of the {half} only", f1(splits[1][2], model.predict(dev)))


def nli(study: Study) -> None:
    """Table III: whether T5-large, asked as in CB, deduces the claim from the explanation."""
    items, rationales, _ = study.summarised(study.dev("politifact"))
    verdicts = [recipe.SIDES[side] for side in study.copa(items, rationales).argmax(1)]
    questions = [
        f"cb hypothesis: {item.example.case.claim} premise: {OPENINGS[verdict]} {rationale}"
        for item, verdict, rationale in zip(items, verdicts, rationales, strict=True)
    ]
    judge = Chooser(study.run.runtime, study.run.models_dir, T5_LARGE, NLI_ANSWERS)
    answers = [NLI_ANSWERS[logits.argmax()] for logits in judge(questions)]
    show("all", *(figure(name, np.mean, np.array(answers) == name) for name in NLI_ANSWERS))
    for (verdict, answer), count in sorted(Counter(zip(verdicts, answers, strict=True)).items()):
        click.echo(f"{verdict}, {answer}: {count}")


TABLES = {
    "cofced": cofced_table,
    "ablations": ablations,
    "exclaim": exclaim_table,
    "claim-only": partial(control, "claim"),
    "evidence-only": partial(control, "evidence"),
    "word-counts": word_counts,
    "nli": nli,
}


@click.command(help=__doc__)
@click.argument("table", type=click.Choice(list(TABLES)))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--work", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--claims", type=click.IntRange(1), help="Use only the first so many dev claims.")
def main(table: str, data: Path, work: Path, claims: int | None) -> None:
    settings = load_settings()
    run = Run(work, work, choose_runtime(settings.device), 0, settings.models_dir)
    TABLES[table](Study(data, run, claims))


if __name__ == "__main__":
    main()
