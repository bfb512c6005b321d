"""BM25 recall of the gold reports on `train`, with passages and with whole reports.

python -m benchmarks.recall DATA [--titles]    # --titles compares title weights instead

"books" are wice's pages, joined a hundred at a time and put among the politifact articles.
"""

import gzip
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from more_itertools import chunked

from claimdesk.domain import Document, Query
from claimdesk.intake.limits import MAX_REPORT_CHARACTERS
from claimdesk.retrieval import fields, open_index
from claimdesk.settings import Settings

DEPTHS = (1, 5, 10, 30)
POLITIFACT_CLAIMS = 2_000
PAGES_PER_BOOK = 100


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def gold_reports(claim):
    return {span["report"] for span in claim.get("evidence", ()) if span.get("stance") != "neutral"}


def documents_of(folder):
    rows = read(folder / "reports.jsonl.gz")
    return [Document(row["id"], row["text"], row.get("title")) for row in rows]


def titled_sets(data):
    """Yield each set's name, its documents, and its claims with their gold reports."""
    for name in ("climate", "fm2"):
        claims = [(row["claim"], gold_reports(row)) for row in read(data / name / "train.jsonl.gz")]
        yield name, documents_of(data / name), [(text, gold) for text, gold in claims if gold]


def long_sets(data):
    articles = documents_of(data / "politifact")
    rows = random.Random(0).sample(read(data / "politifact/train.jsonl.gz"), POLITIFACT_CLAIMS)
    yield "politifact", articles, [(row["claim"], set(row["reports"])) for row in rows]

    books, book_of = [], {}
    for pages in chunked(documents_of(data / "wice"), PAGES_PER_BOOK):
        books.append(Document(f"book-{len(books)}", "\n".join(page.text for page in pages)))
        book_of |= {page.id: books[-1].id for page in pages}
    rows = read(data / "wice/train.jsonl.gz")
    yield "books", articles + books, [(r["claim"], {book_of[r["reports"][0]]}) for r in rows]


def recalls(documents, claims):
    with tempfile.TemporaryDirectory() as home:
        index = open_index(Settings(home=home, search_url=None), "reports", lambda: documents)
        found = index.search([Query(text) for text, _ in claims])
    pairs = [(gold, ids) for (_, gold), ids in zip(claims, found, strict=True)]
    return [mean(len(g & set(ids[:depth])) / len(g) for g, ids in pairs) for depth in DEPTHS]


def main(data, option=None):
    if option == "--titles":
        sets, constant, values = titled_sets(data), "TITLE_WEIGHT", (0, 1, 2, 3, 5, 8)
    else:
        sets, constant = (*titled_sets(data), *long_sets(data)), "PASSAGE_CHARACTERS"
        values = (fields.PASSAGE_CHARACTERS, MAX_REPORT_CHARACTERS)
    print(f"{'set':<11}{constant:>18}  " + "  ".join(f"at {depth:<2}" for depth in DEPTHS))
    for name, documents, claims in sets:
        for value in values:
            with patch.object(fields, constant, value):
                figures = "  ".join(f"{recall:.3f}" for recall in recalls(documents, claims))
            print(f"{name:<11}{value:>18,}  {figures}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
