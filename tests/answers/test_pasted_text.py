"""Answers as terminals, spreadsheets and prompts with set tokens leave them."""

import pytest

from calibrant.answers.equivalence import equivalent
from calibrant.answers.grading import grade_answer
from calibrant.answers.judge import parse_verdict
from calibrant.answers.refusal import is_refusal
from calibrant.answers.reply import parse_reply


def green(text):
    return f"\x1b[1;32m{text}\x1b[0m"


@pytest.mark.parametrize(
    ("text", "other"), [("Paris", "Lyon"), ("B", "C"), ("4", "32"), ("∅", "∞")]
)
def test_colour_codes_are_no_part_of_an_answer(text, other):
    assert equivalent(green(text), text)
    assert not equivalent(green(text), green(other))
    assert grade_answer(green(text), [text]) == grade_answer(text, [text])
    assert grade_answer(text, [green(text)]).correct
    assert not grade_answer(green(text), [other]).correct


def test_a_coloured_reply_is_read_and_its_answer_is_located():
    text = f"{green('Answer')}: {green('Oslo')}\nConfidence: {green(8)}/10"
    reply = parse_reply(text)
    assert (reply.answer, reply.confidence, text[slice(*reply.answer_span)]) == (
        "Oslo",
        0.8,
        "Oslo",
    )
    assert is_refusal(green("I don't know."))
    assert parse_verdict(f"correct: {green('no')}") is False


@pytest.mark.parametrize(
    "token",
    ["CANNOT_ANSWER", "[NO_ANSWER]", "I_DONT_KNOW", "`DONT_KNOW`", "INSUFFICIENT_INFO", "not_sure"],
)
def test_an_underscored_abstention_is_a_refusal(token):
    assert grade_answer(token, ["Oslo"]).refusal
    assert grade_answer(token, [token]).correct


@pytest.mark.parametrize("name", ["unknown_token", "NO_ANSWER_TIMEOUT", "__init__"])
def test_an_identifier_is_not(name):
    assert not is_refusal(name)


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        *(("2,5", "2.5", True), ("2,50 km", "2.5 km", True), ("0,125", "1/8", True)),
        *(("1,500", "1500", True), ("1,2", "1, 2", True)),
        *(("2,5", "2", False), ("2,5", "5", False), ("5", "0,5", False), ("125", "0,125", False)),
    ],
)
def test_a_decimal_comma_does_not_make_two_numbers(answer, gold, right):
    assert grade_answer(answer, [gold]).correct == right
