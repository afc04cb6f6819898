"""What is dismissed at a glance is what the rules would have found on reading it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrant.answers import grading
from calibrant.answers.phrase import Phrase
from calibrant.answers.rules import compare
from calibrant.answers.screening import Question, worth_reading

PARTS = (
    "Phil Fil Caesar Cesar St Saint St. Mt Mount Two 2 II Oslo Olso Yes True OS No US U.S. UK "
    "United States JFK J.F.K. John Kennedy T-Rex Trex O'Neil Oneil Zoë Zoe Men Man The A B C# "
    "Henry V Fifth None 0 of In Sync Insync (Oslo) “Oslo” % percent Colour Color 東京 x+y "
    "inOslo"
)
WORDS = st.sampled_from([*PARTS.split(), *PARTS.lower().split()])
TEXTS = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)


def test_most_aliases_are_not_read():
    aliases = ["Sol 7", "The Phoenix", "URANUS", "Wool-fat", "Venus (planet)", "7", "B"]
    assert worth_reading(Phrase("Venus"), aliases) == ["Venus (planet)", "7", "B"]


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ("John Fitzgerald Kennedy", "JFK (president)"),
        ("Beatles", "theBeatles (band)"),
        ("Lyon", "A (Paris)"),
        ("it cools the blood", " To lose heat from the body"),
        ("it cools the blood", "Heat loss from skin (Radiation)"),
    ],
)
def test_an_alias_is_graded_as_if_it_had_been_read(answer, gold, monkeypatch):
    screened = grading.grade_answer(answer, [gold])
    monkeypatch.setattr(grading, "worth_reading", lambda _, golds: golds)
    assert screened == grading.grade_answer(answer, [gold])


@settings(max_examples=150)
@given(TEXTS, st.lists(TEXTS, min_size=8, max_size=8))
def test_no_dismissed_alias_would_have_matched(answer, golds):
    for gold in set(golds).difference(worth_reading(Phrase(answer), golds)):
        assert not compare(Phrase(answer), Phrase(gold), Question("")).same


@given(TEXTS, TEXTS)
def test_a_question_lacks_the_words_that_it_would_on_reading(question, answer):
    for word in Phrase(f"{question} {answer}").content:
        assert Question(question).lacks(frozenset([word])) == {word} - Phrase(question).content
