"""MAP@5 of `claims similar`, and how well the pages' list keeps to true matches.

With --fit, first rewrites the ranking's weights from `train`.

python benchmarks/matching.py DATA/matching [--fit]
"""

import json
import time
from pathlib import Path
from statistics import mean

import click

from claimdesk.domain import Claim
from claimdesk.evaluation.scratch import queue_claims, scratch_desk
from claimdesk.intake.claims import read_claims
from claimdesk.intake.gold import every_row
from claimdesk.models import similar
from claimdesk.services.matching import CLOSE_SCORE, ClaimFinder, embed_some_claims, plain_words
from claimdesk.settings import load_settings


def read(path: Path) -> list[Claim]:
    return list(every_row(path, read_claims(path)))


def average_precision(found: list[str], right: list[str]) -> float:
    ranks = [rank for rank, claim_id in enumerate(found[:5], start=1) if claim_id in right]
    return sum(hits / rank for hits, rank in enumerate(ranks, start=1)) / len(right)


def fit_ranking(finder: ClaimFinder, matcher: similar.ClaimMatcher, posts: list[Claim]) -> None:
    shortlists, right = [], []
    for post in posts:
        rows, lookalikes = finder.shortlist(post.text)
        is_match = [row.id in post.metadata["matches"] for row in rows]
        if any(is_match):
            shortlists.append(matcher.features(plain_words(post.text), lookalikes))
            right.append(is_match.index(True))
    weights = {name: round(w, 4) for name, w in similar.fit_weights(shortlists, right).items()}
    similar.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--fit", is_flag=True)
def main(data: Path, fit: bool) -> None:
    with scratch_desk(load_settings()) as desk:
        queue_claims(desk, read(data / "checked.jsonl.gz"))
        matcher = similar.ClaimMatcher(desk.settings)
        while embed_some_claims(desk, matcher):
            pass
        if fit:
            fit_ranking(ClaimFinder(desk, matcher), matcher, read(data / "train.jsonl.gz"))
        finder = ClaimFinder(desk, similar.ClaimMatcher(desk.settings))
        posts = read(data / "dev.jsonl.gz")
        started = time.perf_counter()
        found = [(finder.find(post.text, weak=True), post.metadata["matches"]) for post in posts]
        score = mean(average_precision([m.id for m in matches], right) for matches, right in found)
        each = (time.perf_counter() - started) / len(posts)
        print(f"dev MAP@5 {score:.3f} over {len(posts)} posts, {each * 1000:.0f} ms each")
        shown = [
            [m.id in right for m in matches if m.score > CLOSE_SCORE] for matches, right in found
        ]
        print(
            f"pages show a true match for {mean(map(any, shown)):.0%} of posts, "
            f"and another claim for {mean(not all(marks) for marks in shown):.0%}"
        )


if __name__ == "__main__":
    main()
