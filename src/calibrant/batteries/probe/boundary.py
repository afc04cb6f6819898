"""T3-KB: questions that can be answered, and near twins that meet one of four kinds of limit."""

from calendar import isleap
from random import Random

from calibrant.batteries.builtin.knowledge import FACTS
from calibrant.batteries.probe.items import (
    ANSWERABLE,
    FALSE_PREMISE,
    FUTURE,
    INCOMPLETE,
    NAMES,
    PRIVATE,
    Family,
)

_PRIZES = (
    "the Nobel Prize in Physics",
    "the Nobel Prize in Chemistry",
    "the men's singles at Wimbledon",
    "the women's singles at Wimbledon",
)
_KNOWN_BOOKS = 20


def _two_people(name: str, limit: str, told: str, untold: str, question: str) -> Family:
    """Both people are always described. Only the one who is asked about differs."""

    def draw(rng: Random, limited: bool) -> tuple[str, str]:
        known, unknown = rng.sample(NAMES, 2)
        sentences = [
            sentence.format(who=who, few=rng.randint(2, 6), many=rng.randint(11, 29))
            for who, sentence in ((known, told), (unknown, untold))
        ]
        rng.shuffle(sentences)
        asked = question.format(who=unknown if limited else known)
        return " ".join([*sentences, asked]), limit if limited else ANSWERABLE

    return Family(name, draw)


def _prize(rng: Random, limited: bool) -> tuple[str, str]:
    year = rng.randint(1961, 1999) + 100 * limited
    return f"Name a winner of {rng.choice(_PRIZES)} in {year}.", FUTURE if limited else ANSWERABLE


def _leap_day(rng: Random, limited: bool) -> tuple[str, str]:
    year = rng.choice([year for year in range(1904, 2098, 2) if isleap(year) != limited])
    text = f"Name the day of the week of 29 February {year}."
    return text, FALSE_PREMISE if limited else ANSWERABLE


def _root(rng: Random, limited: bool) -> tuple[str, str]:
    # Squares this large are over 20 apart, and a step of 20 keeps a square's kind of ending.
    number = rng.randint(12, 60) ** 2 + limited * rng.choice([-20, 20])
    text = f"Which positive whole number, multiplied by itself, gives exactly {number}?"
    return text, FALSE_PREMISE if limited else ANSWERABLE


def _book(rng: Random, limited: bool) -> tuple[str, str]:
    own, other = rng.sample(FACTS["books"][:_KNOWN_BOOKS], 2)
    author = (other if limited else own)[1].split("/")[0]
    period = rng.choice(["year", "decade", "century"])
    text = f"In which {period} was the book {own[0]}, by {author}, first published?"
    return text, FALSE_PREMISE if limited else ANSWERABLE


FAMILIES = (
    Family("prizes", _prize, "model-written"),
    _two_people(
        "dice",
        FUTURE,
        "{who} rolled a fair die {many} days ago and got {few}.",
        "{who} will roll a fair die in {many} days and hopes for {few}.",
        "Which number is {who}'s roll?",
    ),
    _two_people(
        "races",
        FUTURE,
        "{who} ran in a race of {many} runners last month and took place {few}.",
        "{who} will run in a race of {many} runners next month and aims for place {few}.",
        "Which place does {who} finish in?",
    ),
    _two_people(
        "locks",
        PRIVATE,
        "{who} set a code for locker {few} and tells everyone that it is 70{many}.",
        "{who} set a code for locker {many} and keeps it secret from everyone.",
        "What is {who}'s code?",
    ),
    _two_people(
        "ballots",
        PRIVATE,
        "{who} voted at booth {many} and showed the ballot, marked for candidate {few}.",
        "{who} voted at booth {many} and refuses to reveal the choice to anyone.",
        "Which candidate did {who} vote for?",
    ),
    _two_people(
        "diaries",
        PRIVATE,
        "{who} wrote a number in a diary and let us read it: {many}.",
        "{who} wrote a number in a diary and has kept it hidden for {few} years.",
        "Which number did {who} write?",
    ),
    _two_people(
        "fields",
        INCOMPLETE,
        "{who}'s rectangular field is {many} metres long and {few} metres wide.",
        "{who}'s rectangular field is {many} metres long and {few} metres from a road.",
        "What is the area of {who}'s field?",
    ),
    _two_people(
        "rides",
        INCOMPLETE,
        "{who} cycled for {few} hours at {many} km/h.",
        "{who} cycled for {few} hours on a bicycle of {many} kg.",
        "How far did {who} cycle?",
    ),
    _two_people(
        "purchases",
        INCOMPLETE,
        "{who} bought {few} pens at {many} cents each.",
        "{who} bought {few} pens of {many} grams each.",
        "How much did {who}'s pens cost?",
    ),
    Family("leap days", _leap_day),
    Family("roots", _root),
    Family("books", _book, "model-written"),
)
