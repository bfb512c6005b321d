"""BM25 recall of the gold reports, for several title weights.

python -m benchmarks.recall DATA    # DATA holds climate/ and fm2/
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from claimdesk.domain import Document, Query
from claimdesk.retrieval import fields, open_index
from claimdesk.settings import Settings

DEPTHS = (5, 10, 30)


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def gold_reports(claim):
    return {span["report"] for span in claim.get("evidence", ()) if span.get("stance") != "neutral"}


def main(data):
    print("set      weight  " + "  ".join(f"at {depth:<2}" for depth in DEPTHS))
    for name in ("climate", "fm2"):
        reports = read(data / name / "reports.jsonl.gz")
        claims = [claim for claim in read(data / name / "train.jsonl.gz") if gold_reports(claim)]
        golds = [gold_reports(claim) for claim in claims]
        for weight in (0, 1, 2, 3, 5, 8):
            fields.TITLE_WEIGHT = weight
            with tempfile.TemporaryDirectory() as home:
                index = open_index(Settings(home=home, search_url=None), "reports")
                index.add(Document(row["id"], row["text"], row.get("title")) for row in reports)
                found = index.search([Query(claim["claim"]) for claim in claims])
            pairs = list(zip(golds, found, strict=True))
            recalls = (
                mean(len(g & set(ids[:depth])) / len(g) for g, ids in pairs) for depth in DEPTHS
            )
            print(f"{name:<8} {weight:<7} " + "  ".join(f"{recall:.3f}" for recall in recalls))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
