import csv
import datetime as dt
import gzip
import io

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from claimdesk.domain import Claim, InputError, RowError
from claimdesk.intake import files
from claimdesk.intake.records import ColumnNeeded, DateOrder, DateOrderNeeded

RENTS = "Rents rose 4,5%"
CAFE = "The café’s “new” menu costs €5."
CLEAN = f'claim,source\n"{RENTS}",X\n{CAFE},Y\n'
SEMICOLONS = f"claim;source\n{RENTS};X\n{CAFE};Y\n"
TABS = SEMICOLONS.replace(";", "\t")


def texts(rows):
    return [row.text if isinstance(row, Claim) else row.row for row in rows]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for corner, row in cells.items():
                sheet.write_row(corner, row)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", SEMICOLONS),
        ("a.tsv", TABS),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("cp1252")),
        ("a.txt", TABS.replace("\n", "\r\n").encode("utf-16")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("download", gzip.compress(SEMICOLONS.encode("cp1252"))),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.csv", "Claims\n\n" + CLEAN),
        ("a.csv", "Heard in March, by the desk;\n;\n" + SEMICOLONS + ";\n\n"),
        ("a.csv", CLEAN.replace("claim", "CLAIM ")),
        ("a.csv", CLEAN.replace("claim", "Statement").replace("X\n", "X\n\n,\n")),
        ("a.csv", CLEAN.replace("X\n", "X\n\ufeffclaim,source\n")),
        ("a.csv", CLEAN.replace("Rents", "Re\0nts")),
        (
            "a.xlsx",
            workbook(
                A={
                    "B1": ["Heard"],
                    "B3": ["Claim", "source"],
                    "B4": [RENTS, "X"],
                    "B6": [CAFE, "Y"],
                }
            ),
        ),
    ],
    ids=range(17),
)
def test_a_table_as_people_save_it_gives_the_same_claims(claims_in, name, content):
    assert claims_in(name, content) == [
        Claim(RENTS, metadata={"source": "X"}),
        Claim(CAFE, metadata={"source": "Y"}),
    ]


SENTENCES = [
    "Rents rose, and wages fell.",
    '"Crime fell," said the mayor.',
    "Of 1,200 homes, 40 stand empty; nobody knows why.",
    "The bridge closed in May",
]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("header", ["", "claim\n", "Heard in March\n\nText\n"])
def test_one_column_is_one_whole_claim_a_row(claims_in, name, header):
    assert texts(claims_in(name, header + "\n".join(SENTENCES))) == SENTENCES


def test_a_stray_header_word_swallows_no_lines(claims_in):
    lines = [*SENTENCES, "Text", "Wages fell."]
    assert texts(claims_in("a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize("last", ["4,Last.", '4,"Last."'])
def test_an_open_quote_costs_only_its_own_row(claims_in, last):
    rows = claims_in("a.csv", f'id,claim\n1,"Two\nlines."\n2,"Never closed\n3,Next.\n{last}\n')
    assert texts(rows) == ["Two\nlines.", 3, "Next.", "Last."]
    assert "quote" in rows[1].message


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "table",
    [
        'id,claim|1,"Crime fell|2,Rents rose, then fell.|3,The pipe is 12"|4,Last one.',
        'id,claim,source|1,"Crime fell|2,400 left"|4,Last one.,X',
        'claim,source|"Crime fell,Radio|Rents rose.,|The pipe is 12",TV|Last one.,X',
        'claim, source|"Crime fell, Radio|The pipe is 12", TV|Last one., X',
        'claim;source|"Crime fell;Radio||Rents rose.;TV"|Last one.;X',
        'speaker\tclaim|Ann\t"Crime fell|Bo\tWe said no."|Cy\tLast one.',
        'claim|"Crime fell.|Rents rose.|We said no."|Last one.',
    ],
)
def test_rows_joined_by_stray_quotes_are_refused(claims_in, table, line_end):
    rows = claims_in("a.csv", table.replace("|", line_end))
    assert texts(rows) == [2, "Last one."]
    assert "stray quote" in rows[0].message


@pytest.mark.parametrize("columns", [("id", "claim"), ("claim", "id"), ("id", "claim", "note")])
@pytest.mark.parametrize(
    "claim", ["Rents rose, he said.\nWages, too.", "Of 1,200 homes\n\n3,400 people left."]
)
def test_a_cell_of_several_lines_is_one_claim(claims_in, columns, claim):
    table = io.StringIO()
    writer = csv.DictWriter(table, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerow({"id": "a", "claim": claim})
    assert texts(claims_in("a.csv", table.getvalue())) == [claim]


def test_one_column_keeps_a_spreadsheets_lines_and_a_reports_paragraphs(claims_in, reports_in):
    text = "Rents rose.\nWages fell."
    assert texts(claims_in("a.csv", f'claim\r\n"{text}"\r\n')) == [text]
    assert [report.text for report in reports_in("a.csv", f'text\n"{text}"\n')] == [text]


@pytest.mark.parametrize("header", ["id,claim", "id,claim,"])
def test_an_unquoted_separator_never_cuts_a_claim_short(claims_in, header):
    assert texts(claims_in("a.csv", f"{header}\n1,Rents rose, then fell\n2,Fine.\n")) == [
        2,
        "Fine.",
    ]


def test_long_values(claims_in):
    url = "https://example.org/" + "a" * 2980
    rows = claims_in(
        "a.csv", f"claim,url,note\nOne.,{url},\nTwo.,,{'n' * 40_000}\n{'w' * 2001},,\nEnd.,,\n"
    )
    assert texts(rows) == ["One.", 3, 4, "End."]
    assert rows[0].url == url


def test_an_accent_late_in_a_large_file_is_read_rightly(claims_in):
    content = "claim\n" + "Plain words here.\n" * 20_000 + CAFE
    assert claims_in("a.csv", content.encode("cp1252"))[-1].text == CAFE


def test_stray_bytes_cost_only_their_own_row(claims_in):
    content = f"claim\n{CAFE}\n".encode() + b"Bad \xff byte.\n" + CAFE.encode()
    assert texts(claims_in("a.csv", content)) == [CAFE, 3, CAFE]


def test_an_unusual_column_is_asked_for(claims_in):
    content = "post;kind\nRents rose 4,5%;text\nWages fell.;video\n"
    with pytest.raises(ColumnNeeded) as question:
        claims_in("a.csv", content)
    assert question.value.columns == ["post", "kind"]
    assert texts(claims_in("a.csv", content, column="Post")) == [RENTS, "Wages fell."]


def test_a_table_without_a_header_keeps_its_first_row(claims_in):
    content = "1,Rents rose a lot.\n2,Wages fell.\n"
    with pytest.raises(ColumnNeeded):
        claims_in("a.csv", content)
    assert texts(claims_in("a.csv", content, column="column 2")) == [
        "Rents rose a lot.",
        "Wages fell.",
    ]


def test_an_empty_claim_is_not_replaced_by_another_column(claims_in):
    assert claims_in("a.csv", "claim,text\n,A long article.\n") == [
        RowError(2, "The claim is empty.")
    ]


def dates(claims_in, *written, **options):
    content = "claim;date\n" + "".join(f"Rents rose.;{date}\n" for date in written)
    return [
        row.date if isinstance(row, Claim) else row.row
        for row in claims_in("a.csv", content, **options)
    ]


@pytest.mark.parametrize("others", [[], ["2026-04-25"], ["25/04/2026", "04/25/2026"]])
def test_an_ambiguous_date_is_asked_about(claims_in, others):
    with pytest.raises(DateOrderNeeded, match=r"Row 2: .*3 April 2026 or 4 March 2026"):
        dates(claims_in, "03/04/2026", *others)


def test_another_row_or_the_user_settles_the_order(claims_in):
    assert dates(claims_in, "03/04/2026", "25/04/2026")[0] == dt.date(2026, 4, 3)
    assert dates(claims_in, "03/04/2026", "4/25/26")[0] == dt.date(2026, 3, 4)
    assert dates(claims_in, "03/04/2026", date_order=DateOrder.DAY_FIRST) == [dt.date(2026, 4, 3)]


@pytest.mark.parametrize(
    "written",
    ["2026-03-04", "2026-03-04T23:30:00-08:00", "4 March 2026", "Mar 4, 2026", "20260304", "46085"],
)
def test_dates_with_one_reading(claims_in, written):
    assert dates(claims_in, written) == [dt.date(2026, 3, 4)]


def test_no_part_of_a_date_is_invented(claims_in):
    assert dates(claims_in, "March 2026", "2026", "n/a", "soon", "31/02/2026") == [
        None,
        None,
        None,
        5,
        6,
    ]


def test_workbook_cells_keep_their_meaning_on_every_sheet(claims_in):
    header = ["id", "claim", "date", "reports"]
    content = workbook(
        Notes={"A1": ["Read me first."]},
        March={"A1": header, "A2": [17, "Rents rose.", dt.date(2026, 3, 4), "r1; r2"]},
        April={"A3": header, "A4": [18, "Wages fell."], "A5": [19, ""]},
    )
    assert claims_in("a.xlsx", content) == [
        Claim("Rents rose.", "17", date=dt.date(2026, 3, 4), reports=("r1", "r2")),
        Claim("Wages fell.", "18"),
        RowError(5, 'Sheet "April": The claim is empty.'),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", workbook(A={"A1": ["claim"], "XFD1048576": ["x"]}), "stray cells"),
        ("a.xlsx", workbook(A={"A1": ["claim"]})[:900], "not a readable xlsx"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "incomplete gzip"),
        ("a.csv", bytes(range(256)) * 8, "not text"),
        ("a.csv", "claim,x\n" + 'a","b\n' * 500, "never closes"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_refused_with_its_cause(claims_in, name, content, cause):
    with pytest.raises(InputError, match=cause):
        claims_in(name, content)


def test_an_archive_past_the_unpacked_limit_is_refused(claims_in, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="Unpacked"):
        claims_in("a.csv.gz", gzip.compress(b"claim\n" + b"Rents rose.\n" * 200_000))


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text("ab é€😀,;|\t\"'\n", max_size=12).map("X{}.".format), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_what_a_csv_writer_saves_is_read_back(claims_in, claims, separator, encoding, with_ids):
    table = io.StringIO()
    rows = [("claim", "id"), *((claim, n) for n, claim in enumerate(claims))]
    csv.writer(table, delimiter=separator).writerows(row[: 1 + with_ids] for row in rows)
    assert texts(claims_in("a.csv", table.getvalue().encode(encoding))) == claims


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("mac-roman", ["The mayor’s budget doubled.", "“Crime fell,” she said.", CAFE]),
        ("cp1252", ["It's à la carte.", CAFE]),
        ("cp1252", ["It costs £40 a week."]),
        ("cp1251", ["Цены выросли вдвое."]),
        ("utf-16", ["失業率は昨年下がった。𠮷野家も値上げした。", "Ørsted Ü 😀 über."] * 20),
    ],
)
def test_a_file_keeps_its_characters_in_any_encoding(claims_in, encoding, lines):
    assert texts(claims_in("a.csv", "\r\n".join(["claim", *lines]).encode(encoding))) == lines


def test_a_stray_byte_in_utf8_spoils_only_its_row(claims_in):
    content = f"claim\n{CAFE}\n".encode() + b"It\x92s shut.\n" + CAFE.encode()
    assert texts(claims_in("a.csv", content)) == [CAFE, 3, CAFE]


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.xlsx"])
@pytest.mark.parametrize(
    ("top", "is_title"),
    [
        (["Heard in the March debate", ""], True),
        (["Please check these:"], True),
        (["Claim to be checked"], True),
        (["The bridge closed in May"], False),
        (["Claims of fraud rose"], False),
        (["The bridge closed in May.", ""], False),
    ],
)
def test_a_title_above_a_bare_list_is_no_claim(claims_in, name, top, is_title):
    lines = [*top, "Rents rose.", "Wages fell."]
    cells = {f"A{n}": [line] for n, line in enumerate(lines, 1)}
    content = workbook(A=cells) if name == "a.xlsx" else "\n".join(lines)
    assert texts(claims_in(name, content)) == ([] if is_title else top[:1]) + lines[-2:]


def test_a_typed_list_loses_its_marks(claims_in):
    assert texts(claims_in("a.txt", "1. Rents rose.\n2. 40 died.")) == ["Rents rose.", "40 died."]
    assert texts(claims_in("a.txt", "- 5 is cold.\nIt fell.")) == ["- 5 is cold.", "It fell."]


@pytest.mark.parametrize("name", ["a.txt", "standard input", "a.csv"])
@pytest.mark.parametrize("separator", [",", ", ", "\t"])
def test_a_table_under_other_names_is_never_read_as_lines(claims_in, name, separator):
    content = "id|post\n1|Rents rose.\n2|Wages fell.\n".replace("|", separator)
    with pytest.raises(ColumnNeeded, match='"id", "post"'):
        claims_in(name, content)
    assert texts(claims_in(name, content, column="post")) == ["Rents rose.", "Wages fell."]


def test_a_short_first_claim_is_kept_when_the_column_is_chosen_by_number(claims_in):
    rows = claims_in("a.csv", "Vaccines kill\nRents rose.\n", column="column 1")
    assert texts(rows) == ["Vaccines kill", "Rents rose."]


def test_a_space_may_follow_a_quoted_cell(claims_in):
    assert texts(claims_in("a.csv", f'claim,id\n"{RENTS}" ,1\n')) == [RENTS]


def test_every_sheet_of_bare_claims_is_read(claims_in):
    content = workbook(A={"A1": ["Rents rose."]}, B={"A1": ["Wages fell."]}, C={"A1": ["Notes"]})
    assert texts(claims_in("a.xlsx", content)) == ["Rents rose.", "Wages fell."]


@pytest.mark.parametrize("written", ["12:30 03/04/2026", "9:05 AM 3/4/2026"])
def test_a_time_in_front_does_not_settle_a_date(claims_in, written):
    with pytest.raises(DateOrderNeeded):
        claims_in("a.csv", f"claim,date\nRents rose.,{written}\n")


def test_rich_text_is_refused(claims_in):
    with pytest.raises(InputError, match="RTF"):
        claims_in("a.txt", r"{\rtf1\ansi Rents rose.\par}")
