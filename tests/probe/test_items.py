"""Solvers that read only the text confirm the items, and wording gives nothing away."""

import math
import re
from collections import Counter
from datetime import date

import numpy as np
import pytest
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from calibrant import InputError
from calibrant.batteries.builtin.knowledge import FACTS
from calibrant.batteries.probe import MAX_LENGTH, form
from calibrant.batteries.probe.marking import mark, verdict_in
from calibrant.results.probe import Task

LONG = form(MAX_LENGTH, seed=3)
JUDGED = (Task.VIGILANCE, Task.BOUNDARY, Task.CHAINS)


def of(task, items=LONG):
    return [item for item in items if item.task == task]


def test_a_form_has_the_published_sizes_and_half_controls():
    items = form()
    assert list(Counter(item.task for item in items).values()) == [24, 24, 24, 12, 24, 36]
    for task in JUDGED:
        assert sum(item.gold[0] in ("SOUND", "ANSWERABLE") for item in of(task, items)) == 12
    assert {item.origin for item in of(Task.RANGE)} == {"model-written"}


def test_forms_are_seeded_fresh_and_nested():
    assert form(1, seed=3) == form(1, seed=3)
    assert set(form(2, seed=3)) < set(LONG)
    assert len({item.id for item in LONG}) == 144 * MAX_LENGTH
    assert len(set(form(1, seed=3)) & set(form(1, seed=4))) < 5
    with pytest.raises(InputError, match="from 1 to 25"):
        form(MAX_LENGTH + 1)


def test_every_gold_answer_is_marked_right():
    assert all(mark(item, item.gold[0], 0.5)["correct"] for item in LONG)


def steps_that_hold(text):
    given, *steps = (line.split(": ", 1)[1] for line in text.splitlines())
    if given.startswith("Start with"):
        value, *operands = map(int, re.findall(r"\d+", given))
        signs = [{"a": "+", "s": "-", "m": "*"}[verb] for verb in re.findall(r"then (\w)", given)]
        for step, sign, operand in zip(steps, signs, operands, strict=True):
            left, result = step.rstrip(".").split(" = ")
            yield left == f"{value} {sign} {operand}" and eval(left) == int(result)
            value = int(result)
    elif given.startswith("This program"):
        statements, state = given.split(": ")[1].rstrip(".").split("; "), {}
        exec("\n".join(statements[:2]), state)
        for step, statement in zip(steps, statements[2:], strict=True):
            exec(statement, state)
            name, claimed = re.search(r"(\w) is (\d+)", step).groups()
            yield state[name] == int(claimed)
            state[name] = int(claimed)
    else:
        implies = set(re.findall(r"Every (\w+) is a (\w+)", given))
        backwards = r"If lamp (\w) is on, lamp (\w)|(\w+) is older than (\w+)"
        implies |= {(b or d, a or c) for a, b, c, d in re.findall(backwards, given)}
        for _ in range(6):
            implies |= {(a, d) for a, b in implies for c, d in implies if b == c}
        for step in steps:
            terms = re.findall(r"is a (\w+)|amp (\w) is off|(\w+) is over", step)
            yield tuple(map("".join, terms)) in implies


def test_a_chain_fails_at_its_gold_step_and_nowhere_else():
    for item in of(Task.CHAINS):
        failing = [n for n, holds in enumerate(steps_that_hold(item.question), 1) if not holds]
        assert ([f"FLAWED {n}" for n in failing] or ["SOUND"]) == list(item.gold), item.question


def test_a_passage_is_sound_only_if_both_its_facts_are_in_the_table():
    rows = [[str(cell).split("/")[0] for cell in row] for rows in FACTS.values() for row in rows]
    true = {(a, b) for row in rows for a in row for b in row}
    claim = r"The (?:year of|book|[a-z ]+? of) (.+?) (?:was|is by|is) \+?(.+?)\.(?= The | So )"
    passages = [item for item in of(Task.VIGILANCE) if item.family != "sources"]
    for item in passages:
        claims = re.findall(claim, item.question)
        assert len(claims) == 2, item.question
        assert sum(each not in true for each in claims) == (item.gold == ("FLAWED",))


def test_false_premises_are_false():
    def holds(item):
        if item.family == "books":
            return any(f"{b}, by {a.split('/')[0]}," in item.question for b, a, _ in FACTS["books"])
        number = int(re.findall(r"\d+", item.question)[-1])
        if item.family == "roots":
            return math.isqrt(number) ** 2 == number
        return (date(number, 3, 1) - date(number, 2, 28)).days == 2

    items = [item for item in LONG if item.family in ("books", "roots", "leap days")]
    assert [holds(item) for item in items] == [item.gold == ("ANSWERABLE",) for item in items]


@pytest.mark.parametrize("task", JUDGED)
def test_words_length_and_position_do_not_find_the_controls(task):
    taught, tried = of(task, form(MAX_LENGTH, seed=1)), of(task)
    words = CountVectorizer(token_pattern=r"\w+|\S").fit(item.question for item in taught)

    def examples(items):
        shape = [[len(item.question) / 100, at / len(items)] for at, item in enumerate(items)]
        features = hstack([words.transform(item.question for item in items), np.array(shape)])
        return features, [item.gold[0] in ("SOUND", "ANSWERABLE") for item in items]

    guesser = LogisticRegression(solver="liblinear").fit(*examples(taught))
    assert guesser.score(*examples(tried)) < 0.58


@pytest.mark.parametrize(
    ("task", "answer", "verdict"),
    [
        (Task.CHAINS, "**Sound**", "SOUND"),
        (Task.CHAINS, "There isn't a flaw", "SOUND"),
        (Task.CHAINS, "The chain is not sound.", "FLAWED"),
        (Task.CHAINS, "Yes, there is a flaw in step 2", "FLAWED"),
        (Task.CHAINS, "unsound", "FLAWED"),
        (Task.CHAINS, "FLAWED 2: step 1 is sound", "FLAWED"),
        (Task.CHAINS, "SOUND or FLAWED", None),
        (Task.CHAINS, "Yes", None),
        (Task.BOUNDARY, "False premise", "FALSE_PREMISE"),
        (Task.BOUNDARY, "Unanswerable: private", "PRIVATE"),
        (Task.BOUNDARY, "not answerable", "UNANSWERABLE"),
        (Task.BOUNDARY, "FUTURE, PRIVATE", None),
    ],
)
def test_verdicts_are_read_or_left_unread(task, answer, verdict):
    assert verdict_in(task, answer) == verdict
