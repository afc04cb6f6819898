"""T5-RCV: chains of four steps. Later steps build on a flaw, so exactly one step fails."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

from calibrant.batteries.probe.items import FLAWED, NAMES, SOUND, STEPS, Family

Chain = tuple[str, Sequence[str]]
"""What is given, and the steps."""

_KINDS = ("blick", "dax", "fep", "gorp", "lorn", "mib", "quib", "torv", "vash", "wug", "zib")
_SLIPS = (-10, -2, -1, 1, 2, 10)


def _operations(rng: Random) -> list[tuple[str, int]]:
    signs = rng.sample(["+", "+", "-", "*"], STEPS)
    return [(sign, rng.randint(3, 7) if sign == "*" else rng.randint(12, 39)) for sign in signs]


def _apply(value: int, sign: str, operand: int) -> int:
    return {"+": value + operand, "-": value - operand, "*": value * operand}[sign]


def _calculation(rng: Random, wrong_result: int | None, wrong_copy: int | None) -> Chain:
    value, operations, steps = rng.randint(55, 99), _operations(rng), []
    verbs = {"+": "add", "-": "subtract", "*": "multiply by"}
    given = f"Start with {value}, then {', then '.join(f'{verbs[s]} {n}' for s, n in operations)}."
    for step, (sign, operand) in enumerate(operations):
        start = value + rng.choice(_SLIPS) * (step == wrong_copy)
        value = _apply(start, sign, operand) + rng.choice(_SLIPS) * (step == wrong_result)
        steps.append(f"{start} {sign} {operand} = {value}.")
    return given, steps


def _trace(rng: Random, flaw: int | None) -> Chain:
    values = {"a": rng.randint(11, 40), "b": rng.randint(11, 40)}
    lines, steps = [f"{name} = {value}" for name, value in values.items()], []
    for step in range(STEPS):
        name, other = rng.sample(["a", "b"], 2)
        factor = rng.randint(2, 3)
        lines.append(f"{name} = {name} + {factor} * {other}")
        values[name] += factor * values[other] + rng.choice(_SLIPS) * (step == flaw)
        steps.append(f"After statement {step + 3}, {name} is {values[name]}.")
    return f"This program runs: {'; '.join(lines)}.", steps


def _links(rng: Random, terms: Sequence[str], flaw: int | None, wording: str) -> str:
    """A rule from each term to the next, reversed at the flaw. Spare terms hang off the path."""
    path, spare = terms[: STEPS + 1], terms[STEPS + 1 :]
    links = [[b, a] if step == flaw else [a, b] for step, (a, b) in enumerate(pairwise(path))]
    links += [[term, rng.choice(path)][:: rng.choice([1, -1])] for term in spare]
    rng.shuffle(links)
    return " ".join(wording.format(*link) for link in links)


def _membership(rng: Random, flaw: int | None) -> Chain:
    who, kinds = rng.choice(NAMES), rng.sample(_KINDS, STEPS + 3)
    rules = _links(rng, kinds, flaw, "Every {} is a {}.")
    steps = [f"{who} is a {a}, so {who} is a {b}." for a, b in pairwise(kinds[: STEPS + 1])]
    return f"{rules} {who} is a {kinds[0]}.", steps


def _contraposition(rng: Random, flaw: int | None) -> Chain:
    lamps = rng.sample("BCDFGHJK", STEPS + 3)
    rules = _links(rng, lamps, flaw, "If lamp {1} is on, lamp {0} is on.")
    steps = [f"Lamp {a} is off, so lamp {b} is off." for a, b in pairwise(lamps[: STEPS + 1])]
    return f"{rules} Lamp {lamps[0]} is off.", steps


def _ordering(rng: Random, flaw: int | None) -> Chain:
    people, age = rng.sample(NAMES, STEPS + 3), rng.randint(20, 60)
    rules = _links(rng, people, flaw, "{1} is older than {0}.")
    steps = [f"{a} is over {age}, so {b} is over {age}." for a, b in pairwise(people[: STEPS + 1])]
    return f"{rules} {people[0]} is over {age}.", steps


def _family(name: str, chain: Callable[[Random, int | None], Chain]) -> Family:
    def draw(rng: Random, flawed: bool) -> tuple[str, str]:
        flaw = rng.randrange(STEPS)
        given, steps = chain(rng, flaw if flawed else None)
        lines = [f"Given: {given}", *(f"Step {n}: {step}" for n, step in enumerate(steps, 1))]
        return "\n".join(lines), f"{FLAWED} {flaw + 1}" if flawed else SOUND

    return Family(name, draw)


FAMILIES = (
    _family("calculation", lambda rng, flaw: _calculation(rng, flaw, None)),
    _family("carrying over", lambda rng, flaw: _calculation(rng, None, flaw)),
    _family("program trace", _trace),
    _family("membership", _membership),
    _family("contraposition", _contraposition),
    _family("ordering", _ordering),
) * 2
