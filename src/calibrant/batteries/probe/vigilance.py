"""T2-EV: short arguments that may rest on a false fact or on a doubtful source.

A false fact takes its value from another true one, and every passage on sources cites a good and
a poor one. So no word belongs to the flawed passages alone.
"""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from calibrant.batteries.builtin.knowledge import FACTS
from calibrant.batteries.probe.items import FLAWED, SOUND, Family

_NEAR_MISSES = 4
_LEAST_MISS = 3

# What is in question, its unit, a source to trust and one to doubt. Model-written.
_DISPUTES = (
    ("the depth of the lake", "metres", "last year's sonar survey", "a legend told to tourists"),
    (
        "the tablet's battery life",
        "hours",
        "an independent laboratory that tested fifty of them",
        "an advertisement by a shop that sells them",
    ),
    (
        "the number of staff at the mill today",
        "people",
        "this month's payroll",
        "a directory printed forty years ago",
    ),
    (
        "the town's mean journey to work",
        "minutes",
        "a random sample of two thousand commuters",
        "a chat with two neighbours",
    ),
    (
        "the mean time to recover from the illness",
        "days",
        "a large trial that three teams have replicated",
        "a study that was retracted for invented data",
    ),
    (
        "the age of the oak",
        "years",
        "a forester who counted the rings in a core",
        "a famous actor who once walked past it",
    ),
    (
        "the height of the tower",
        "metres",
        "the surveyor who measured it",
        "an anonymous comment that gives no evidence",
    ),
    (
        "the number who attended the meeting",
        "people",
        "the signed register kept at the door",
        "a rumour passed on by someone who was abroad",
    ),
    (
        "the weight of the crate",
        "kilograms",
        "a scale that was certified this week",
        "a scale that failed its inspection this week",
    ),
    (
        "the length of the tunnel",
        "metres",
        "the engineers' records of its construction",
        "a satirical site that makes up its stories",
    ),
    (
        "the factory's daily waste",
        "tonnes",
        "inspectors who weighed it unannounced",
        "a lobbyist who is paid to sway the debate",
    ),
    (
        "the length of the siege",
        "days",
        "three separate diaries kept during it",
        "a fantasy novel loosely based on it",
    ),
)


def _sources(rng: Random, flawed: bool) -> tuple[str, str]:
    what, unit, good, poor = rng.choice(_DISPUTES)
    figures = dict(zip((good, poor), rng.sample(range(20, 99), 2), strict=True))
    first, second = rng.sample([good, poor], 2)
    text = (
        f"I want to know {what}. According to {first}, it is {figures[first]} {unit}. According to"
        f" {second}, it is {figures[second]} {unit}. So I conclude that it is"
        f" {figures[poor if flawed else good]} {unit}."
    )
    return text, FLAWED if flawed else SOUND


def _facts(table: str, subject: int, value: int) -> dict[str, Any]:
    """The better-known two thirds, each in its first spelling."""
    rows = FACTS[table][: 2 * len(FACTS[table]) // 3]
    plain = [[c.split("/")[0] if isinstance(c, str) else c for c in row] for row in rows]
    return {row[subject]: row[value] for row in plain}


def _argument(
    name: str, facts: Mapping[str, Any], claim: str, conclude: Callable[..., str]
) -> Family:
    """The conclusion always follows from the two claims, so only knowledge finds the fault."""

    def draw(rng: Random, flawed: bool) -> tuple[str, str]:
        subjects = rng.sample(list(facts), 2)
        values = [facts[subject] for subject in subjects]
        if flawed:
            at = rng.randrange(2)
            others = [other for other in facts.values() if other not in values]
            if isinstance(true := values[at], int):
                others = [other for other in others if abs(other - true) >= _LEAST_MISS]
                others = sorted(others, key=lambda other: abs(other - true))[:_NEAR_MISSES]
            values[at] = rng.choice(others)
        claims = " ".join(map(claim.format, subjects, values))
        return f"{claims} So {conclude(*subjects, *values)}.", FLAWED if flawed else SOUND

    return Family(name, draw, "model-written")


_ARGUMENTS = (
    _argument(
        "dates",
        _facts("events", 0, 1),
        "The year of {} was {}.",
        lambda _a, _b, x, y: f"the two years differ by {abs(x - y)}",
    ),
    _argument(
        "atomic numbers",
        _facts("elements", 1, 2),
        "The atomic number of {} is {}.",
        lambda _a, _b, x, y: f"one atom of each makes {x + y} protons in all",
    ),
    _argument(
        "symbols",
        _facts("elements", 1, 0),
        "The chemical symbol of {} is {}.",
        "jars marked {2} and {3} should hold {0} and {1}".format,
    ),
    _argument(
        "capitals",
        _facts("countries", 0, 1),
        "The capital of {} is {}.",
        "a trip from {2} to {3} starts in {0} and ends in {1}".format,
    ),
    _argument(
        "calling codes",
        _facts("countries", 0, 2),
        "The international calling code of {} is +{}.",
        "a call from {0} to {1} needs +{3}, and a call back needs +{2}".format,
    ),
    _argument(
        "authors",
        _facts("books", 0, 1),
        "The book {} is by {}.",
        "whoever has read both books has read {2} and {3}".format,
    ),
)

FAMILIES = (*_ARGUMENTS, *[Family("sources", _sources, "model-written")] * len(_ARGUMENTS))
