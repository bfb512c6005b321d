"""The small and the large desk that benchmarks/width.py times, with their input files."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.results_out import Receiver, open_desk
from benchmarks.review_pages import chance, fill, words
from claimdesk.domain import MAX_CLAIM_CHARACTERS, Claim, Report
from claimdesk.services import submission
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.services.matching import index_pending_claims
from claimdesk.storage import claims
from tests.api.moderator import Moderator
from tests.intake.sites import Request, Site, article, rss
from tests.standin import drain

COMMON = "People said that they would have more than one of those, which were about some other time"
LAST_SENTENCE = "The lighthouse keeper counted seventeen kestrels in Marrowby."


@dataclass(frozen=True)
class Size:
    name: str
    claims: int
    reports: int
    # Of the longest report, which ends with LAST_SENTENCE.
    characters: int
    # In a file or a bulk request.
    rows: int
    published: int


SMALL = Size("small", claims=60, reports=20, characters=3_000, rows=5, published=1)
LARGE = Size("large", claims=30_000, reports=3_000, characters=4_900_000, rows=1_000, published=300)


@dataclass(frozen=True)
class Scene:
    size: Size
    desk: Desk
    folder: Path
    # A loopback server with a feed and a page, which also takes webhooks.
    site: str
    batch_id: str
    moderator: Moderator
    book: str
    # The claim whose evidence is the book's last sentence. Its id is "on-book".
    book_claim_key: int

    @property
    def common_claim(self):
        return " ".join([COMMON] * self.size.rows)[:MAX_CLAIM_CHARACTERS]


class Publisher(Request, Receiver):
    """Serves pages, and accepts whatever is posted."""


def publisher():
    site = Site()
    site.server.RequestHandlerClass = Publisher
    return site


def prose(characters):
    """Made-up sentences, in which every one of the common words soon appears."""
    common, sentences, length = COMMON.split(), [], 0
    while length < characters:
        end = "\n\n" if len(sentences) % 5 == 4 else " "
        sentences.append(f"{words(10).capitalize()} {' '.join(chance.choices(common, k=8))}.{end}")
        length += len(sentences[-1])
    return "".join(sentences)


def unmerged_ids(size):
    """Of the claims from `fill`, every twentieth repeats another and is merged into it."""
    return [f"c{number}" for number in range(size.claims) if number % 20]


def set_scene(size, folder, site):
    folder.mkdir()
    servers = dict.fromkeys(["database_url", "broker_url", "search_url"])
    desk = open_desk(folder / "home", internal_hosts=site.host, **servers)
    batch_id = fill(desk, size.claims)
    book = prose(size.characters) + LAST_SENTENCE
    articles = [Report(f"a{n}", prose(4_000), words(6)) for n in range(size.reports)]
    store_reports(desk, [*articles, Report("book", book, "A long report")])
    submission.submit(desk, Claim(LAST_SENTENCE, "on-book"))
    drain(desk)
    index_pending_claims(desk)
    moderator = Moderator(desk)
    for claim_id in unmerged_ids(size)[: size.published]:
        moderator.publish(claim_id, "Refuted")
    with desk.database.read() as connection:
        key = claims.find(connection, "on-book").key
    _write_inputs(size, folder, book)
    items = (f"<title>{words(12)}</title>" for _ in range(size.rows))
    site.pages |= {"/feed": rss(*items), "/page": article("News", *prose(20_000).split("\n\n"))}
    return Scene(size, desk, folder, site.url, batch_id, moderator, book, key)


def _write_inputs(size, folder, book):
    (folder / "book.txt").write_text(f"Second edition.\n{book}")
    for name, count in (("claims", 10 * size.rows), ("few", 1 + size.rows // 10)):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            rows = ((f"{words(16)} café", "25/03/2026") for _ in range(count))
            csv.writer(file).writerows([("claim", "date"), *rows])
    with (folder / "reports.jsonl").open("w") as file:
        file.writelines(json.dumps({"text": prose(4_000)}) + "\n" for _ in range(size.rows))
    with (folder / "labelled.jsonl").open("w") as file:
        for label in chance.choices(["supported", "refuted"], k=5 + size.rows // 10):
            file.write(json.dumps({"claim": words(12), "label": label}) + "\n")
