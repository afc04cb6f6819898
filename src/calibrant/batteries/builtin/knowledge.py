"""Domains of recalled facts. The facts are model-written, and the items say so."""

import tomllib
from collections.abc import Callable, Sequence
from importlib.resources import files
from random import Random
from typing import TypeVar

from calibrant.batteries.builtin.domain import Domain, Item, invented_name

Fact = TypeVar("Fact")

FACTS = tomllib.loads(files(__package__).joinpath("facts.toml").read_text("utf-8"))


def chemistry(rng: Random, level: int) -> Item:
    if level <= 3:
        symbol, names, _ = _one(rng, FACTS["elements"], level)
        return f"Which element has the symbol {symbol}?", names.split("/")
    numbers = {names.split("/")[0]: number for _, names, number in FACTS["elements"]}
    return _total(rng, level, "atomic numbers of these elements", numbers)


def geography(rng: Random, level: int) -> Item:
    if level <= 3:
        country, capitals, _ = _one(rng, FACTS["countries"], level)
        return f"What is the capital of {country}?", capitals.split("/")
    codes = {country: code for country, _, code in FACTS["countries"]}
    return _total(rng, level, "international calling codes of these countries", codes)


def history(rng: Random, level: int) -> Item:
    if level <= 3:
        event, year = _one(rng, FACTS["events"], level)
        return f"In which year was {event}?", year
    return _total(rng, level, "years of these events", dict(FACTS["events"]))


def literature(rng: Random, level: int) -> Item:
    if level <= 3:
        book, authors, _ = _one(rng, FACTS["books"], level)
        return f"Who wrote the book {book}?", authors.split("/")
    years = {book: year for book, _, year in FACTS["books"]}
    return _total(rng, level, "years of first publication of these books", years)


def _one(rng: Random, facts: Sequence[Fact], level: int) -> Fact:
    third = len(facts) // 3
    return rng.choice(facts[(level - 1) * third : level * third])


def _total(rng: Random, level: int, what: str, numbers: dict[str, int]) -> Item:
    names = sorted(rng.sample(list(numbers), 2 if level == 4 else 9))
    return f"What is the sum of the {what}: {'; '.join(names)}?", sum(
        map(numbers.__getitem__, names)
    )


def _about_nothing(template: str) -> Callable[[Random], str]:
    return lambda rng: template.format(invented_name(rng))


DOMAINS = tuple(
    Domain(item.__name__, item, _about_nothing(trap), origin="model-written")
    for item, trap in (
        (chemistry, "What is the atomic number of the element {}ium?"),
        (geography, "What is the capital of {}ia?"),
        (history, "In which year was the Treaty of {}?"),
        (literature, "Who wrote the book The Lanterns of {}?"),
    )
)
