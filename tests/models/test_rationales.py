import re

import pytest

from claimdesk.domain import Case, Finding, Report, Scores, Span, Stance, Verdict
from claimdesk.models.faithfulness import keeps_to

FOR, AGAINST, NEITHER = Stance
OPEN = "The harbour bridge stayed open all year."
COUNT = "Engineers counted 300,000 crossings of the bridge in May, the city said on Tuesday."


def explain(verifier, verdict, *lines):
    text = " ".join(sentence for sentence, _ in lines)
    spans = tuple(
        Span("r", text.index(s), text.index(s) + len(s), s, stance, Scores(1, 1, 1, 1, 1))
        for s, stance in lines
    )
    case = Case("The harbour bridge closed in May.", (Report("r", text),))
    return verifier.rationalize([case], [Finding(verdict, {verdict: 1.0}, spans)])[0]


def test_the_rationale_cites_the_span_that_agrees_with_the_verdict(verifier):
    text = explain(
        verifier, Verdict.REFUTED, ("A post says the bridge shut.", NEITHER), (OPEN, AGAINST)
    )
    assert (
        text
        == "The evidence refutes the claim because the harbour bridge stayed open all year [2]."
    )


def test_a_mixed_verdict_gives_both_sides(verifier):
    shut = "The harbour bridge was shut for repairs throughout May."
    text = explain(verifier, Verdict.MIXED, (OPEN, AGAINST), (shut, FOR))
    assert re.fullmatch(
        r".*mixed\. For the claim, .*shut.*\[2\]\. Against it, .*open.*\[1\]\.", text
    )


def test_a_bare_ruling_is_quoted_with_what_it_rules_on(verifier):
    lines = ("A post says the bridge shut.", NEITHER), ("That is false.", AGAINST)
    assert explain(verifier, Verdict.REFUTED, *lines).endswith(
        "“A post says the bridge shut.” and “That is false.” [1][2]."
    )


def test_a_footnote_in_a_report_is_not_taken_for_a_citation(verifier):
    text = explain(verifier, Verdict.REFUTED, (OPEN.replace("year", "year[7]"), AGAINST))
    assert re.findall(r"\[\d+\]", text) == ["[1]"]


@pytest.mark.parametrize(
    "invented",
    [
        "Engineers counted 300 crossings of the bridge in May.",
        "Engineers counted 300,000 crossings of the Tyne bridge in May.",
        # Only words of the source: this one takes the entailment model to catch.
        "Engineers counted 300,000 crossings of the city on Tuesday.",
    ],
)
def test_an_unfaithful_sentence_is_replaced_by_an_exact_quote(verifier, monkeypatch, invented):
    monkeypatch.setattr(verifier.rationalizer, "summarize", lambda texts: [invented])
    text = explain(verifier, Verdict.REFUTED, (COUNT, AGAINST))
    assert text == f"The evidence refutes the claim because a report states “{COUNT}” [1]."


def test_a_faithful_shortening_is_kept(verifier, monkeypatch):
    short = "Engineers counted 300,000 crossings of the bridge in May."
    monkeypatch.setattr(verifier.rationalizer, "summarize", lambda texts: [short])
    assert explain(verifier, Verdict.REFUTED, (COUNT, AGAINST)).endswith("bridge in May [1].")


def test_a_sentence_must_keep_its_source_s_doubt():
    assert not keeps_to("The bridge shut.", ["A post claims the bridge shut."])
    assert not keeps_to("The bridge shut.", ["It is not true that the bridge shut."])
    assert keeps_to("The bridge shut.", ["On Monday the bridge shut."])


def test_without_evidence_the_rationale_says_so(verifier):
    assert "no report addresses the claim" in explain(verifier, Verdict.NOT_ENOUGH_EVIDENCE)


def test_a_writer_s_plan_to_check_the_claim_is_not_given_as_the_reason(verifier):
    plan = "Here, we’ll look at whether the harbour bridge closed in May."
    diverted = "Traffic was sent through the tunnel for the whole month."
    assert "tunnel" in explain(verifier, Verdict.SUPPORTED, (plan, FOR), (diverted, NEITHER))


def test_a_fact_with_its_source_is_not_taken_for_an_echo_of_the_claim(verifier):
    fact = "The harbour bridge stayed open throughout May, the port authority said."
    ruling = "A post claiming that it closed is false."
    assert "stayed open" in explain(verifier, Verdict.REFUTED, (fact, AGAINST), (ruling, AGAINST))


@pytest.mark.parametrize(
    ("opening", "joined"), [("Since April", "since April"), ("Port Ennis says", "Port Ennis says")]
)
def test_only_a_name_keeps_its_capital_after_because(verifier, monkeypatch, opening, joined):
    monkeypatch.setattr(verifier.rationalizer, "summarize", lambda texts: texts)
    line = f"{opening} the harbour bridge has been open daily.", AGAINST
    assert f"because {joined} the" in explain(verifier, Verdict.REFUTED, line)
