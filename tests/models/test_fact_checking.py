"""The shipped model on cases whose subjects and wording are in no training contrast."""

from pathlib import Path

import pytest

from claimdesk.domain import Case, Report, Stance, Verdict
from claimdesk.models.training.written import among_strangers, read_cases

SUPPORTED, REFUTED, MIXED, UNKNOWN = Verdict
ZOO = "The Calder Bay zoo has 14 penguins."
FERRY = "The ferry between Tolland and Skerry Island stopped running in 2021."
TAX = "Marlow Heights doubled its tourist tax."
COUNTED = "Keepers at Calder Bay zoo counted 14 penguins in their annual census."
ENDED = "The last ferry from Tolland to Skerry Island sailed in 2021, when the route was shut."
RUNNING = "The ferry between Tolland and Skerry Island has run every day since 1998 and still does."
DOUBLED = "The tourist tax in Marlow Heights went from $2 to $4 a night on Monday."
UNMOVED = "Visitors pay the same nightly levy as before, as councillors voted down the increase."
ASKED = "Has Marlow Heights doubled its tourist tax?"
UNRELATED = [
    "A bakery in Orwell won a national prize for its rye bread. The owner thanked her staff.",
    "Heavy snow closed the mountain pass on Sunday. Ploughs cleared it by the evening.",
    "The university will open a school of dentistry. It expects 60 students in its first year.",
    "Astronomers found a comet with a backyard telescope. It will be visible until June.",
    "Calder Bay's choir is looking for tenors. Rehearsals are on Thursdays.",
    "A post claiming that coffee cures baldness is false. No study has found any such effect.",
    "The chess club in Tolland has moved to the old post office.",
    "Wheat prices fell for a third week as the harvest came in early.",
]

CASES = {
    "plain support": (ZOO, [COUNTED], SUPPORTED),
    "support in other words": (TAX, [DOUBLED], SUPPORTED),
    "support with a date": (FERRY, [ENDED], SUPPORTED),
    "plain denial": (FERRY, [RUNNING], REFUTED),
    "changed number": (ZOO, [COUNTED.replace("14", "41")], REFUTED),
    "changed year": (FERRY, [ENDED.replace("2021", "2016")], REFUTED),
    "negated report": (TAX, ["Marlow Heights has not changed its tourist tax."], REFUTED),
    "negated claim": ("Marlow Heights did not raise its tourist tax.", [DOUBLED], REFUTED),
    "another town": (ZOO, [COUNTED.replace("Calder Bay", "Port Ennis")], UNKNOWN),
    "another town's tax": (TAX, [DOUBLED.replace("Marlow Heights", "Santa Rita")], UNKNOWN),
    "same subject only": (ZOO, ["The penguins at Calder Bay zoo are fed at noon."], UNKNOWN),
    "echo": (TAX, [f"An Instagram story tells followers that {TAX}"], UNKNOWN),
    "quoted echo": (ZOO, [f'"{ZOO}" So runs a meme that is spreading on TikTok.'], UNKNOWN),
    "two echoes": (TAX, [f"A post says: {TAX}", f"Online commenters insist that {TAX}"], UNKNOWN),
    "quoted, then debunked": (
        TAX,
        [f'A meme says "{TAX}" The treasurer told us this is mistaken. The rate has not moved.'],
        REFUTED,
    ),
    "quoted, then contradicted": (FERRY, [f'A blogger wrote: "{FERRY}" {RUNNING}'], REFUTED),
    "quoted, then confirmed": (
        TAX,
        [f'A meme says "{TAX}" The treasurer told us that the meme has it right. {DOUBLED}'],
        SUPPORTED,
    ),
    "a rival claim debunked": (
        ZOO,
        [f"A post says the Calder Bay zoo has 200 penguins. That is false. {COUNTED}"],
        SUPPORTED,
    ),
    "echo beside a fact": (FERRY, [f'A post says: "{FERRY}"', RUNNING], REFUTED),
    "conflict": (FERRY, [ENDED, RUNNING], MIXED),
    "the same words, reversed": (
        "Tolland beat Orwell in the final.",
        ["Tolland beat Orwell in Saturday's final.", "Orwell beat Tolland in Saturday's final."],
        MIXED,
    ),
    "conflicting numbers": (ZOO, [COUNTED, "Calder Bay zoo is home to just 6 penguins."], MIXED),
    "a conflict in other words": (TAX, ["Marlow Heights doubled its tourist tax.", UNMOVED], MIXED),
    "a question alone": (TAX, [f"{ASKED} The treasurer has yet to reply."], UNKNOWN),
    "answered yes": (TAX, [f"{ASKED} Yes, as of Monday."], SUPPORTED),
    "answered no": (TAX, [f"{ASKED} No."], REFUTED),
    "a half-truth": (
        TAX,
        [f'A meme says "{TAX}" It is half right: the tax doubled for hotels but fell for tents.'],
        MIXED,
    ),
    "unrelated only": (TAX, [], UNKNOWN),
}  # fmt: skip


def case(claim, texts):
    return Case(claim, tuple(Report(f"r{number}", text) for number, text in enumerate(texts)))


@pytest.mark.parametrize("noise", [[], UNRELATED], ids=["alone", "among unrelated reports"])
@pytest.mark.parametrize(("claim", "texts", "verdict"), CASES.values(), ids=CASES)
def test_verdict(verifier, claim, texts, verdict, noise):
    [finding] = verifier.verify([case(claim, texts + noise)])
    assert finding.verdict is verdict


def test_most_held_out_cases_are_right_and_few_are_wrongly_decided(verifier):
    examples = among_strangers(read_cases(Path(__file__).with_name("held_out").glob("*.txt")), 0)
    findings = verifier.verify([example.case for example in examples])
    wrong = [f.verdict for e, f in zip(examples, findings, strict=True) if f.verdict != e.label]
    assert len(wrong) < 0.11 * len(examples)
    assert wrong.count(SUPPORTED) + wrong.count(REFUTED) < 0.06 * len(examples)


def test_each_side_of_a_conflict_has_its_stance_and_nothing_unrelated_is_shown(verifier):
    [finding] = verifier.verify([case(FERRY, [ENDED, RUNNING, *UNRELATED])])
    stances = {span.text: span.stance for span in finding.evidence}
    assert stances == {ENDED: Stance.SUPPORTS, RUNNING: Stance.REFUTES}


def test_five_copies_of_a_story_count_once(verifier):
    copies = [ENDED, ENDED, f"{ENDED}\n", f"TOLLAND (Wire) - {ENDED}", f"Update: {ENDED}"]
    once, five = verifier.verify([case(FERRY, [ENDED, RUNNING]), case(FERRY, [*copies, RUNNING])])
    assert (five.verdict, len(five.evidence)) == (MIXED, 2)
    assert five.confidence == pytest.approx(once.confidence, abs=0.1)


def test_neither_the_batch_nor_the_order_of_reports_changes_a_finding(verifier):
    cases = [case(claim, texts + UNRELATED) for claim, texts, _ in list(CASES.values())[12:20]]
    for given, batched in zip(cases, verifier.verify(cases), strict=True):
        [alone] = verifier.verify([Case(given.claim, given.reports[::-1])])
        assert [(s.report, s.start, s.stance) for s in alone.evidence] == [
            (s.report, s.start, s.stance) for s in batched.evidence
        ]
        assert alone.probabilities == pytest.approx(batched.probabilities, abs=0.01)


def test_preparing_ahead_as_on_a_gpu_changes_no_finding(verifier, monkeypatch):
    cases = [case(claim, texts) for claim, texts, _ in CASES.values()]
    in_turn = verifier.verify(cases)
    monkeypatch.setattr(verifier, "overlaps", True)
    for plain, ahead in zip(in_turn, verifier.verify(cases), strict=True):
        assert [span.text for span in ahead.evidence] == [span.text for span in plain.evidence]
        assert ahead.probabilities == pytest.approx(plain.probabilities, abs=0.01)


def test_spans_are_exact_among_emoji_and_crlf(verifier):
    text = f"🐧🐧 Zoo diary\r\n\r\n{COUNTED}\r\nThe café is shut. [SEP]"
    [finding] = verifier.verify([case(ZOO, [text, " \n", ""])])
    assert finding.evidence[0].text == COUNTED
    assert all(text[span.start : span.end] == span.text for span in finding.evidence)
    assert sum(finding.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("claim", "text", "reason"),
    [
        ("El zoológico de Calder Bay tiene 14 pingüinos.", COUNTED, "claim is not in English"),
        ("Der Zoo von Calder Bay hat 14 Pinguine und ist groß.", COUNTED, "not in English"),
        ("В зоопарке 14 пингвинов.", COUNTED, "not in English"),
        ("动物园有十四只企鹅。", COUNTED, "not in English"),
        (ZOO, "Le zoo de Calder Bay compte 14 manchots dans un bassin.", "reports are not in"),
        ("🐧🐧?!", COUNTED, "no words"),
        ("7, 3; " * 300, COUNTED, "too long"),
    ],
)
def test_what_the_models_cannot_read_is_declined_with_the_reason(verifier, claim, text, reason):
    cases = [case(claim, [text])]
    [finding] = verifier.verify(cases)
    assert finding.verdict is UNKNOWN
    assert reason in finding.reason
    assert verifier.rationalize(cases, [finding]) == [finding.reason]


def test_short_english_claims_are_not_taken_for_foreign(verifier):
    claims = [
        "Pope resigns", "Los Angeles burned.", "Ursula von der Leyen won", "ivermectin cures covid",
        "Wu et al found warming", 'He wrote "La vida es sueño y los sueños son"', "5G kills",
        "Camostat mesylate inactivates norovirus", "El Paso de facto banned jaywalking",
    ]  # fmt: skip
    assert [f.reason for f in verifier.verify([case(c, []) for c in claims])] == [None] * len(
        claims
    )
