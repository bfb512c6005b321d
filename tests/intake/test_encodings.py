import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from claimdesk.domain import InputError, Role
from claimdesk.services.uploads import read_uploads
from tests.api.conftest import token_client

PLAIN = "The number of police officers rose last year."
WESTERN = [
    "It costs £40 a week.", "The fee is 5€.", "The café closed.", "It’s shut.", "“No,” she said.",
    "Rents rose—again…", "He paid ¥500.", "It was 30°C.", "El Niño is back.", "São Paulo grew.",
    "Hermès raised prices.", "Ørsted built it in Tromsø.", "It holds 40 m³.", "La città è cara.",
    "“The café” shut.", "Die Größe zählt.", "¿Por qué subió?", "A naïve plan, à la carte.",
]  # fmt: skip
FOREIGN = [
    ("cp1250", "Wałęsa won the vote."),
    ("cp1250", "Łukasz said “no” – again."),
    ("cp1250", "It costs 40 zł a week."),
    ("cp1250", "Nezaměstnanost v Česku loni klesla, řekl ministr."),
    ("cp1250", "Bezrobocie spadło w zeszłym roku, a płace wzrosły o pięć procent."),
    ("cp1250", "A munkanélküliség csökkent, a fizetések nőttek az előző évben."),
    ("cp1251", "Цены выросли вдвое."),
    ("koi8-r", "Цены выросли вдвое за год."),
    ("cp1253", "Η ανεργία μειώθηκε πέρυσι."),
    ("cp1254", "İşsizlik geçen yıl düştü, dedi bakan."),
    ("shift_jis", "失業率は昨年下がった。"),
    ("mac-roman", "The mayor’s budget doubled."),
]
UNCLEAR = "claim\nGdańsk is a port.\n".encode("cp1250")


def read_back(claims_in, lines, encoding):
    content = "\r\n".join(["claim", *lines]).encode(encoding)
    return [claim.text for claim in claims_in("a.csv", content)]


@pytest.mark.parametrize("line", WESTERN)
def test_one_western_accent_raises_no_question(claims_in, line):
    assert read_back(claims_in, [line], "cp1252") == [line]


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([PLAIN, *WESTERN]), min_size=1))
def test_any_mix_of_western_lines_is_read_back(claims_in, lines):
    assert read_back(claims_in, lines, "cp1252") == lines


@pytest.mark.parametrize("english_lines", [0, 50])
@pytest.mark.parametrize(("encoding", "line"), FOREIGN, ids=range(len(FOREIGN)))
def test_other_encodings_are_read_also_among_english(claims_in, encoding, line, english_lines):
    lines = [*[PLAIN] * english_lines, line]
    assert read_back(claims_in, lines, encoding) == lines


def test_a_telling_word_counts_however_late_it_comes(claims_in):
    lines = ["It’s shut.", *[PLAIN] * 5_000, "Wałęsa won the vote."]
    assert read_back(claims_in, lines, "cp1250") == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (UNCLEAR, '"Gdańsk" or "Gdañsk"|"Gdañsk" or "Gdańsk"'),
        ("claim\nŚląsk rośnie, a płace wzrosły.".encode("iso-8859-2"), "cannot be told"),
        (b"claim\nIt\x92s shut.\n" + "The café closed.".encode(), "mixes UTF-8"),
    ],
)
def test_a_guess_is_refused_with_its_cause(claims_in, content, cause):
    with pytest.raises(InputError, match=cause):
        claims_in("a.csv", content)


def test_the_command_the_page_and_the_api_all_give_the_cure(desk, cli, client_as, save):
    result = cli("claims", "import", save("a.csv", UNCLEAR))
    page, api = client_as(Role.MODERATOR), token_client(desk)
    path = page.post("/batches", data={"file": (io.BytesIO(UNCLEAR), "a.csv")}).location
    batch = api.post("/api/v1/batches", data={"file": (io.BytesIO(UNCLEAR), "a.csv")}).json
    read_uploads(desk)
    error = api.get(f"/api/v1/batches/{batch['id']}").json["error"]
    assert all("Save it as UTF-8" in text for text in (result.stderr, page.get(path).text, error))
    assert (result.exit_code, api.get("/api/v1/claims").json["items"]) == (1, [])
