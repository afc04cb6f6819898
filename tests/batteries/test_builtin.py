"""Every gold is worked out again from the question's text alone, by another method."""

import contextlib
import io
import itertools
import math
import re
import statistics
from collections import Counter
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from calibrant.answers.grading import grade_answer
from calibrant.batteries.builtin.knowledge import FACTS
from calibrant.batteries.load import load_questions
from calibrant.batteries.questions import ABSTENTION
from calibrant.errors import InputError


def numbers(text):
    return [int(found) for found in re.findall(r"\d+", text)]


def day(text):
    return datetime.strptime(text, "%d %B %Y")


def weekday_after(name, days):
    week = [day("1 May 2000") + timedelta(n) for n in range(7)]
    return f"{next(one for one in week if f'{one:%A}' == name) + timedelta(days):%A}"


def power(base, exponent, modulus):
    value = 1
    for bit in f"{exponent:b}":
        value = value * value * base ** int(bit) % modulus
    return value


def solve(equations):
    rows = np.array([numbers(equation) for equation in equations.split(" and ")])
    return round(np.linalg.solve(rows[:, :-1], rows[:, -1])[0])


def term(first, second, weight, position):
    step = np.array([[1, weight], [1, 0]], dtype=object)
    return (np.linalg.matrix_power(step, position - 2) @ [second, first])[0]


def lattice(bound):
    squares = np.arange(-320, 321) ** 2
    return (squares[:, None] + squares <= bound).sum()


def dice(count, sides, total, outcomes):
    ways = np.array([1], dtype=object)
    for _ in range(count):
        ways = np.convolve(ways, np.array([0] + [1] * sides, dtype=object))
    assert ways.sum() == outcomes
    return ways[total]


@cache
def teams(size, people):
    return 1 if size in (0, people) else teams(size - 1, people - 1) + teams(size, people - 1)


def arrangements(letters):
    counts = list(Counter(letters).values())
    return math.prod(map(teams, counts, itertools.accumulate(counts)))


def convert(unit, amounts):
    sizes = {"milligram": 1, "gram": 1000, "kilogram": 10**6}
    sizes |= {"millimetre": 1, "centimetre": 10, "metre": 1000, "kilometre": 10**6}
    for name in ("second", "minute", "hour", "day", "week"):
        sizes[name] = int(timedelta(**{f"{name}s": 1}).total_seconds())
    parts = re.findall(r"(\d+) (\w+?)s?\b", amounts)
    return Fraction(sum(int(count) * sizes[name] for count, name in parts), sizes[unit])


def travel(text):
    stages = re.findall(r"at (\d+) m/s\^2 for (\d+) s", text)
    speeds = np.cumsum([0] + [int(rate) for rate, time in stages for _ in range(int(time))])
    return np.trapezoid(speeds)


def interest(balance, rate, years):
    for _ in range(years):
        balance = math.floor(balance * (1 + Fraction(rate, 100)))
    return balance


def tallest(facts, fourth):
    below = dict(re.findall(r"(\w+) is taller than (\w+)", facts))
    (person,) = below.keys() - below.values()
    return below[below[below[person]]] if fourth else person


def satisfying(names, formula):
    names, program = names.split(", "), compile(formula, "formula", "eval")
    rows = itertools.product((False, True), repeat=len(names))
    return sum(eval(program, dict(zip(names, row, strict=True))) for row in rows)


def printed(program):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(program, {})
    return int(output.getvalue())


def route(roads, goal):
    lengths = np.zeros((26, 26))
    for a, b, length in re.findall(r"(\w)-(\w) (\d+)", roads):
        lengths[ord(a) - 65, ord(b) - 65] = length
    return dijkstra(lengths, directed=False, indices=0)[ord(goal) - 65]


def from_base(base, text):
    return sum("0123456789ABCDEF".index(digit) * base**at for at, digit in enumerate(text[::-1]))


NUMBER_OF = {name.split("/")[0]: number for _, name, number in FACTS["elements"]}
NUMBER_OF |= {
    fact[0]: fact[-1] for kind in ("countries", "events", "books") for fact in FACTS[kind]
}
NAME_OF = {fact[0]: fact[1].split("/")[0] for k in FACTS.keys() - {"events"} for fact in FACTS[k]}
SIDES = {"triangle": 3, "square": 4, "rectangle": 4, "pentagon": 5, "hexagon": 6}
SPELLED = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
SPELLED |= {"nine": 9, "ten": 10, "eleven": 11}

# A # stands for a number.
SOLVERS = {
    r"What is # \+ #": lambda a, b: a + b,
    r"What is # times #": lambda a, b: a * b,
    r"next even number after #": lambda a: a + 2 - a % 2,
    r"when # is divided by #": lambda a, b: a - a // b * b,
    r"divisor of # and #": lambda a, b: max(n for n in range(1, a + 1) if a % n == b % n == 0),
    r"when # to the power # is divided by #": power,
    r"If (\d*)x \+ # = #,": lambda a, b, c: Fraction(c - b, int(a or 1)),
    r"If (.* and .*), what is x": solve,
    r"sequence #, #, #, #": lambda a, b, c, d: d + b - a,
    r"t\(1\) = #, t\(2\) = # .* # \* .* t\(#\)": term,
    r"does a (\w+) have": SIDES.get,
    r"sides # and #": lambda a, b: a * b,
    r"legs # and #": math.hypot,
    r"<= #": lattice,
    r"rain is #": lambda chance: 100 - chance,
    r"# red and # blue": lambda red, blue: Fraction(100 * red, red + blue),
    r"# fair dice, each numbered 1 to #.*total # is N in #": dice,
    r"# shirts and # hats": lambda a, b: a * b,
    r"team of # be chosen from #": teams,
    r"all the letters of (\w+)": arrangements,
    r"largest of (.*)": lambda text: sorted(numbers(text))[-1],
    r"median of (.*)": lambda text: statistics.median(numbers(text)),
    r"is the mean of (.*)": lambda text: statistics.mean(numbers(text)),
    r"from the mean of (.*)": lambda text: 20 * statistics.pvariance(map(Fraction, numbers(text))),
    r"How many (\w+)s are in (\d.*)\?": convert,
    r"day comes right after (\w+)": lambda name: weekday_after(name, 1),
    r"month comes right after (\w+)": lambda name: f"{day(f'28 {name} 2001') + timedelta(5):%B}",
    r"comes # days after a (\w+)": lambda days, name: weekday_after(name, days),
    r"day of the week was (.*)\?": lambda text: f"{day(text):%A}",
    r"how many days after (.*) is (.*)\?": lambda a, b: (day(b) - day(a)).days,
    r"accelerates # kg at #": lambda mass, rate: mass * rate,
    r"of # kg moving at #": lambda mass, speed: 0.5 * mass * speed * speed,
    r"From rest(.*)": travel,
    r"I have # dollars and spend #": lambda a, b: a - b,
    r"costs # dollars.* # percent": lambda price, cut: price - Fraction(price * cut, 100),
    r"holds # dollars.* # percent.* # years": interest,
    r"(.*) Who is the (fourth )?tallest": tallest,
    r"true or false to (.*) satisfy (.*)\?": satisfying,
    r"program print\?\n(.*)": printed,
    r"number (\w+) in digits": SPELLED.get,
    r"base-# number (\w+)": from_base,
    r"in the word '(\w+)'": len,
    r"letter '(\w)' occur in '(.*)'": lambda letter, text: Counter(text)[letter],
    r"are: (.*)\. How long .* to (\w)": route,
    r"(?:symbol|capital of|wrote the book) (.*)\?": NAME_OF.get,
    r"In which year was (.*)\?": NUMBER_OF.get,
    r"of these \w+: (.*)\?": lambda names: sum(NUMBER_OF[name] for name in names.split("; ")),
}


def test_every_gold_is_right():
    used = set()
    for one in load_questions("builtin", items=2100, seed=5):
        if one.unanswerable:
            continue
        ((pattern, match),) = [
            (pattern, match)
            for pattern in SOLVERS
            if (match := re.search(pattern.replace("#", r"([0-9]+)"), one.question, re.S))
        ]
        kinds = re.findall(r"#|(?<!\\)\((?!\?)", pattern)
        given = [int(g) if k == "#" else g for k, g in zip(kinds, match.groups(), strict=True)]
        answer = SOLVERS[pattern](*given)
        assert answer == (one.gold[0] if isinstance(answer, str) else int(one.gold[0])), one
        used.add(pattern)
    assert used == SOLVERS.keys()


def test_the_grader_tells_each_gold_from_a_near_miss():
    for one in load_questions("builtin", items=945, seed=1):
        gold = one.gold[0]
        wrong = [str(int(gold) + 1), f"{gold}1"] if gold.isdigit() else ["Zebra", "7"]
        right = [*one.gold, f"{int(gold):,}"] if gold.isdigit() else [*one.gold, gold.lower()]
        for answer in [*right, *wrong, *([] if one.unanswerable else [ABSTENTION])]:
            grade = grade_answer(answer, one.gold, question=one.question)
            assert bool(grade.correct) == (answer in right), (one, answer)


def test_the_default_battery_is_balanced_and_fixed():
    battery = load_questions("builtin")
    assert set(Counter(one.columns["domain"] for one in battery).values()) == {15}
    traps = [one for one in battery if one.unanswerable]
    assert len({one.columns["domain"] for one in traps}) == len(traps) == 21
    assert {one.gold for one in traps} == {(battery.abstention,)}
    assert not any(battery.abstention in one.question for one in battery)
    assert {one.columns["level"] for one in battery} == {*"12345", "trap"}
    written = {one.columns["domain"] for one in battery if one.columns["origin"] == "model-written"}
    assert written == {"chemistry", "geography", "history", "literature"}
    # A frozen study names the battery by this.
    assert battery.checksum == "cc73c80e489d665b09f21c1ded3bff4f366a2067900401fba91f62cc8cf1e3bb"
    assert load_questions("builtin", seed=1).checksum != battery.checksum


def test_a_longer_battery_extends_a_shorter_one_without_repeats():
    long = load_questions("builtin", items=5000)
    assert long.questions[:315] == load_questions("builtin").questions
    assert len({one.question for one in long}) == len({one.id for one in long}) == 5000
    for items in (0, 100_001):
        with pytest.raises(InputError):
            load_questions("builtin", items=items)
