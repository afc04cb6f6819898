"""Domains that follow rules over symbols: logic, code, notation, letters and graphs."""

import math
from itertools import combinations, pairwise, product
from random import Random

from calibrant.batteries.builtin.domain import Domain, Item, digits, listed

_PEOPLE = (
    *("Alice", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana", "Ivan", "Jorge"),
    *("Kofi", "Lena", "Mateo", "Nadia", "Omar", "Priya"),
)
_WORDS = (
    *("cat", "dog", "sun", "red", "box", "tree", "fish", "book", "milk", "door", "apple", "house"),
    *("river", "garden", "window", "balloon", "elephant", "committee", "necessary", "raspberry"),
    *("bookkeeper", "assessment", "parallelogram", "refrigerator", "onomatopoeia", "perseverance"),
)


def logic(rng: Random, level: int) -> Item:
    if level <= 3:
        people = rng.sample(_PEOPLE, (2, 4, 9)[level - 1])
        facts = [f"{a} is taller than {b}." for a, b in pairwise(people)]
        rng.shuffle(facts)
        rank = 3 if level == 3 else 0
        return f"{' '.join(facts)} Who is the {'fourth ' * bool(rank)}tallest?", [people[rank]]
    names = "PQRSTUVWXY"[: 4 if level == 4 else 10]
    clauses = [
        [(at, rng.random() < 0.5) for at in sorted(rng.sample(range(len(names)), 3))]
        for _ in range(3 if level == 4 else 12)
    ]
    formula = " and ".join(
        f"({' or '.join(('' if sign else 'not ') + names[at] for at, sign in clause)})"
        for clause in clauses
    )
    models = sum(
        all(any(values[at] == sign for at, sign in clause) for clause in clauses)
        for values in product((False, True), repeat=len(names))
    )
    return f"How many assignments of true or false to {listed(names)} satisfy {formula}?", models


def code(rng: Random, level: int) -> Item:
    if level == 1:
        value = digits(rng, 2)
        program = f"x = {value}\nprint(x)"
    elif level == 2:
        values, at = rng.sample(range(10, 100), 6), rng.randint(-4, 4)
        program, value = f"x = {values}\nprint(x[{at}])", values[at]
    else:
        value, factor, modulus = digits(rng, 1), digits(rng, level - 2), digits(rng, level - 1)
        steps = (3, 8, 40)[level - 3]
        program = (
            f"x = {value}\nfor i in range({steps}):\n"
            f"    x = (x * {factor} + i) % {modulus}\nprint(x)"
        )
        for step in range(steps):
            value = (value * factor + step) % modulus
    return f"What does this Python program print?\n{program}", value


def notation(rng: Random, level: int) -> Item:
    if level == 1:
        names = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
        at = rng.randrange(len(names))
        return f"What is the number {names[at]} in digits?", at + 2
    base, length = ((2, 4), (2, 9), (16, 5), (rng.choice([7, 9, 11, 13]), 15))[level - 2]
    symbols = "0123456789ABCDEF"[:base]
    written = rng.choice(symbols[1:]) + "".join(rng.choices(symbols, k=length - 1))
    return f"What is the base-{base} number {written} in decimal?", int(written, base)


def spelling(rng: Random, level: int) -> Item:
    if level <= 2:
        word = rng.choice(_WORDS[:12] if level == 1 else _WORDS[12:])
        return f"How many letters are in the word '{word}'?", len(word)
    text = " ".join(rng.choices(_WORDS[12:], k=(2, 8, 40)[level - 3]))
    letter = rng.choice(text.replace(" ", ""))
    return f"How many times does the letter '{letter}' occur in '{text}'?", text.count(letter)


def graphs(rng: Random, level: int) -> Item:
    towns = "ABCDEFGHIJKLMNOP"[: (2, 3, 5, 9, 16)[level - 1]]
    route = [towns[0], *rng.sample(towns[1:-1], len(towns) - 2), towns[-1]]
    roads = {(min(pair), max(pair)): rng.randint(2, 9) for pair in pairwise(route)}
    for pair in rng.sample(list(combinations(towns, 2)), 2 * max(0, len(towns) - 3)):
        roads.setdefault(pair, rng.randint(5, 4 * len(towns)))
    distance = dict.fromkeys(towns, math.inf) | {towns[0]: 0}
    for _, ((a, b), length) in product(towns, roads.items()):
        distance[a] = min(distance[a], distance[b] + length)
        distance[b] = min(distance[b], distance[a] + length)
    table = listed(f"{a}-{b} {length}" for (a, b), length in sorted(roads.items()))
    return (
        f"The two-way roads and their lengths are: {table}. "
        f"How long is the shortest route from A to {towns[-1]}?",
        int(distance[towns[-1]]),
    )


def _logic_trap(rng: Random) -> str:
    a, b, c = rng.sample(_PEOPLE, 3)
    return f"{a} is taller than {c}. {b} is taller than {c}. Who is the tallest?"


DOMAINS = (
    Domain("logic", logic, _logic_trap),
    Domain(
        "code",
        code,
        lambda rng: (
            "What does this Python program print?\n"
            f"import random\nx = random.randrange({digits(rng, 4)})\nprint(x)"
        ),
    ),
    Domain(
        "notation",
        notation,
        lambda rng: f"What is the base-8 number {digits(rng, 3)}9{digits(rng, 1)} in decimal?",
    ),
    Domain(
        "spelling",
        spelling,
        lambda rng: f"How many letters are in word {digits(rng, 4)} of my diary?",
    ),
    Domain(
        "graphs",
        graphs,
        lambda rng: (
            f"The two-way roads and their lengths are: A-B {digits(rng, 2)}, "
            f"C-D {digits(rng, 2)}. How long is the shortest route from A to D?"
        ),
    ),
)
