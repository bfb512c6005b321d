"""What every index must do, on tantivy and on a search server."""

import datetime as dt
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import hypothesis
import pytest
from hypothesis import strategies as st

from claimdesk.domain import Document, Query, Unavailable
from claimdesk.retrieval import fields, open_index
from claimdesk.retrieval.connection import Connection

BRIDGE = Document("bridge", "The harbour bridge stayed open all year.")
FERRY = Document("ferry", "Ferry fares at the harbour rose in May.")
LIBRARY = Document("library", "The café in the mayor's library closed.")


@pytest.fixture
def index(index_settings):
    return open_index(index_settings, "reports")


def find(index, text, **limits):
    [ids] = index.search([Query(text, **limits)])
    return ids


def lose_index(settings):
    if settings.search_url:
        Connection(settings).send("DELETE", f"/{settings.search_prefix}-reports.v*")
    else:
        shutil.rmtree(settings.home / "index")


def test_each_query_gets_its_own_ranking(index):
    assert index.search([]) == []
    assert find(index, "harbour") == []
    index.add([BRIDGE, FERRY, LIBRARY])
    queries = [Query("harbour bridge"), Query("harbour fares"), Query("harbour fares", limit=1)]
    assert index.search(queries) == [["bridge", "ferry"], ["ferry", "bridge"], ["ferry"]]


def test_words_match_across_endings_case_and_accents(index):
    index.add([BRIDGE, FERRY, LIBRARY])
    for text in ("LIBRARIES", "closing", "cafe", "mayor", "Mayor’s"):
        assert find(index, text) == ["library"]


def test_a_title_outweighs_a_mention(index):
    titled = Document("titled", "It opened in 1932 after years of work.", title="Kestrel Bridge")
    index.add([Document("mention", "A bus crosses Kestrel Bridge."), titled, FERRY])
    assert find(index, "Kestrel Bridge") == ["titled", "mention"]


def book(id_, *sentences):
    chapter = "The harbour master wrote up the tides and the weather in his log. " * 1_000
    return Document(id_, chapter + "".join(f"{sentence} {chapter}" for sentence in sentences))


def test_a_sentence_in_a_book_is_found_among_articles(index):
    topics = ["A lighthouse was painted.", "The keeper retired.", "Salaries doubled."]
    index.add(Document(str(n), f"{topics[n % 3]} {'More news follows. ' * 99}") for n in range(120))
    index.add([book("book", "The lighthouse keeper's salary doubled.")])
    assert find(index, "The salary of the lighthouse keeper has doubled")[0] == "book"


def test_a_book_is_one_document(index):
    index.add([book("book", "A kestrel nested.", "An otter swam."), BRIDGE, FERRY])
    assert index.count() == 3
    assert find(index, "harbour tides", limit=2) in (["book", "bridge"], ["book", "ferry"])
    index.add([book("book", "A kestrel nested.")])
    assert (find(index, "kestrel"), find(index, "otter"), index.count()) == (["book"], [], 3)
    index.remove(["book"])
    assert (find(index, "kestrel tides"), index.count()) == ([], 2)


def test_limits_apply_to_every_passage(index):
    text = book("book", "A kestrel nested.").text
    index.rebuild([Document("book", text, published=dt.date(2020, 5, 2), host="a.example")])
    assert find(index, "kestrel") == ["book"]
    assert find(index, "kestrel", published_by=dt.date(2020, 5, 1)) == []
    assert find(index, "kestrel", blocked_domains=("a.example",)) == []


@hypothesis.given(st.integers(0, 4_000), st.integers(0, 4_000))
def test_some_passage_holds_each_sentence_whole(before, after):
    sentence = " ".join(f"word{number}" for number in range(45))
    text = "tide " * before + sentence + " tide" * after
    passages = fields.passages(Document("book", text))
    assert any(sentence in passage for passage in passages)
    assert {word for passage in passages for word in passage.split()} == set(text.split())
    assert max(map(len, passages)) <= fields.PASSAGE_CHARACTERS + fields.MAX_TERM_LENGTH


def test_common_words_and_no_words_find_nothing(index):
    index.add([BRIDGE, LIBRARY])
    for text in ("", "?!", "🙂", "the " * 500, "It's not that, is it?", "x" * 2000):
        assert find(index, text) == []
        assert find(index, text, published_by=dt.date(2030, 1, 1), blocked_domains=("a.b",)) == []


def test_any_claim_is_only_words(index):
    index.add([BRIDGE, LIBRARY])
    assert find(index, 'NOT -bridge AND id:* (" [a TO') == ["bridge"]
    assert find(index, "bridge " + " ".join(chr(0x4E00 + n) for n in range(2000))) == ["bridge"]

    @hypothesis.settings(derandomize=True, max_examples=50, deadline=None, database=None)
    @hypothesis.given(st.text())
    def still_finds_the_bridge(noise):
        assert "bridge" in find(index, f"{noise} bridge")

    still_finds_the_bridge()


def test_adding_replaces_and_removing_removes(index):
    long_id = "橋/ ?" * 63
    index.add([BRIDGE, FERRY, Document(long_id, "A tunnel.")])
    index.add([Document("bridge", "A draft."), Document("bridge", "A viaduct.")])
    index.remove(["ferry", "never added"])
    assert index.count() == 2
    assert find(index, "harbour draft") == []
    assert sorted(find(index, "viaduct tunnel")) == ["bridge", long_id]


def test_a_date_limit_keeps_that_day_and_undated_documents(index):
    days = {"old": dt.date(1605, 11, 5), "same": dt.date(2020, 5, 1), "late": dt.date(2020, 5, 2)}
    index.add(Document(id_, "bridge", published=days.get(id_)) for id_ in [*days, "undated"])
    assert sorted(find(index, "bridge", published_by=days["same"])) == ["old", "same", "undated"]


def test_a_blocked_domain_takes_its_subdomains_only(index):
    hosts = ["blocked.example", "News.Blocked.example", "unblocked.example", None]
    index.add(Document(str(host), "bridge", host=host) for host in hosts)
    found = find(index, "bridge", blocked_domains=("BLOCKED.example",))
    assert sorted(found) == ["None", "unblocked.example"]


def test_reports_and_claims_are_kept_apart(index, index_settings):
    index.add([BRIDGE])
    assert open_index(index_settings, "claims").count() == 0


@pytest.mark.parametrize("first_use", ["search", "add", "remove", "count"])
def test_a_lost_index_is_built_again_before_it_answers(index_settings, first_use):
    index = open_index(index_settings, "reports", lambda: [BRIDGE, FERRY])
    assert index.count() == 2
    lose_index(index_settings)
    if first_use == "add":
        index.add([FERRY])
    elif first_use == "remove":
        index.remove(["library"])
    elif first_use == "count":
        assert index.count() == 2
    assert find(index, "bridge") == ["bridge"]


def interrupted():
    yield FERRY
    raise Unavailable("The database went away.")


def test_a_half_built_index_never_answers(index_settings):
    with pytest.raises(Unavailable):
        find(open_index(index_settings, "reports", interrupted), "bridge")
    index = open_index(index_settings, "reports", lambda: [FERRY, BRIDGE])
    assert find(index, "bridge") == ["bridge"]


def test_a_failed_rebuild_leaves_the_old_index(index):
    index.add([BRIDGE])
    with pytest.raises(Unavailable):
        index.rebuild(interrupted())
    assert find(index, "harbour") == ["bridge"]
    index.rebuild([LIBRARY])
    assert find(index, "harbour library") == ["library"]


def test_a_rebuild_serves_searches_and_keeps_writes_made_meanwhile(index, index_settings):
    index.add([BRIDGE, FERRY])
    other = open_index(index_settings, "reports")

    def write():
        other.add([Document("bridge", "A viaduct."), LIBRARY])
        other.remove(["ferry"])

    writer = threading.Thread(target=write)

    def stale_documents():
        assert find(other, "bridge") == ["bridge"]
        writer.start()
        # The embedded index makes writers wait for the rebuild.
        writer.join(None if index_settings.search_url else 0.2)
        yield from (BRIDGE, FERRY)

    index.rebuild(stale_documents())
    writer.join()
    assert find(index, "harbour") == []
    assert sorted(find(index, "viaduct library")) == ["bridge", "library"]
    assert index.count() == 2


def test_first_users_may_arrive_together(index_settings):
    def add(number):
        open_index(index_settings, "reports", lambda: [BRIDGE]).add([Document(str(number), "x")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(4)))
    assert open_index(index_settings, "reports").count() == 5


def test_embedded_processes_share_one_index(embedded_settings):
    index = open_index(embedded_settings, "reports")
    assert index.count() == 0

    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        list(pool.map(add_one, [embedded_settings] * 20, range(20)))
    assert len(find(index, "bridge")) == 20


def add_one(settings, number):
    open_index(settings, "reports").add([Document(str(number), "bridge")])


def test_a_damaged_embedded_index_is_an_outage_that_a_rebuild_cures(embedded_settings):
    index = open_index(embedded_settings, "reports")
    index.add([BRIDGE])
    (embedded_settings.home / "index/reports/meta.json").write_text("{")
    with pytest.raises(Unavailable, match="claimdesk reindex"):
        find(index, "bridge")
    index.rebuild([BRIDGE])
    assert find(index, "bridge") == ["bridge"]


def test_a_later_rebuild_on_the_server_replaces_an_earlier_one(server_settings):
    index = open_index(server_settings, "reports")

    def overtaken():
        index.rebuild([FERRY])
        yield BRIDGE

    with pytest.raises(Unavailable, match="replaced this one"):
        index.rebuild(overtaken())
    assert find(index, "harbour") == ["ferry"]
    prefix = server_settings.search_prefix
    assert len(Connection(server_settings).send("GET", f"/{prefix}-*/_alias")) == 1
