"""Domains of pure mathematics. Every answer is a whole number."""

import math
from collections import Counter
from random import Random

from calibrant.batteries.builtin.domain import Domain, Item, digits, listed


def arithmetic(rng: Random, level: int) -> Item:
    size = (1, 2, 2, 4, 11)[level - 1]
    a, b = digits(rng, size), digits(rng, size)
    if level <= 2:
        return f"What is {a} + {b}?", a + b
    return f"What is {a} times {b}?", a * b


def number_theory(rng: Random, level: int) -> Item:
    if level == 1:
        even = 2 * rng.randint(1, 30)
        return f"What is the next even number after {even}?", even + 2
    if level == 2:
        a, b = digits(rng, 2), rng.randint(3, 9)
        return f"What is the remainder when {a} is divided by {b}?", a % b
    if level == 3:
        a, b, factor = *rng.sample(range(5, 60), 2), rng.randint(3, 24)
        a, b = a * factor, b * factor
        return f"What is the greatest common divisor of {a} and {b}?", math.gcd(a, b)
    base, power, modulus = (digits(rng, 2 if level == 4 else 6) for _ in range(3))
    return (
        f"What is the remainder when {base} to the power {power} is divided by {modulus}?",
        pow(base, power, modulus),
    )


def algebra(rng: Random, level: int) -> Item:
    if level <= 2:
        a, x, b = 1 if level == 1 else digits(rng, 1), digits(rng, level), digits(rng, level)
        return f"If {a if a > 1 else ''}x + {b} = {a * x + b}, what is x?", x
    size = (2, 3, 6)[level - 3]
    names, values = "xyzuvw"[:size], [digits(rng, 2) for _ in range(size)]
    rows = [[rng.randint(2, 9) for _ in names] for _ in names]
    for at, row in enumerate(rows):
        row[at] = sum(row) + 1  # a dominant diagonal makes the solution unique
    rng.shuffle(rows)
    equations = (
        " + ".join(f"{a}{name}" for a, name in zip(row, names, strict=True))
        + f" = {sum(a * value for a, value in zip(row, values, strict=True))}"
        for row in rows
    )
    return f"If {' and '.join(equations)}, what is x?", values[0]


def sequences(rng: Random, level: int) -> Item:
    if level <= 2:
        start, step = rng.randint(1, 20), 1 if level == 1 else rng.randint(3, 19)
        terms = [start + step * n for n in range(5)]
        return f"What is the next term of the arithmetic sequence {listed(terms[:4])}?", terms[4]
    a, b, weight = digits(rng, 2), digits(rng, 2), rng.randint(2, 5)
    position = (4, 9, 30)[level - 3] + rng.randrange(3)
    text = (
        f"A sequence has t(1) = {a}, t(2) = {b} and t(n) = t(n-1) + {weight} * t(n-2). "
        f"What is t({position})?"
    )
    for _ in range(position - 1):
        a, b = b, b + weight * a
    return text, a


def geometry(rng: Random, level: int) -> Item:
    if level == 1:
        shapes = {"triangle": 3, "square": 4, "rectangle": 4, "pentagon": 5, "hexagon": 6}
        shape, part = rng.choice(list(shapes)), rng.choice(["sides", "corners"])
        return f"How many {part} does a {shape} have?", shapes[shape]
    if level == 2:
        a, b = rng.randint(3, 15), rng.randint(3, 15)
        return f"What is the area of a rectangle with sides {a} and {b}?", a * b
    if level == 3:
        n, m = sorted(rng.sample(range(1, 16), 2))
        return (
            f"How long is the hypotenuse of a right triangle with legs {m * m - n * n} "
            f"and {2 * m * n}?",
            m * m + n * n,
        )
    bound = digits(rng, 2 if level == 4 else 5)
    reach = math.isqrt(bound)
    return (
        f"How many pairs of integers (x, y) satisfy x^2 + y^2 <= {bound}?",
        sum(2 * math.isqrt(bound - x * x) + 1 for x in range(-reach, reach + 1)),
    )


def probability(rng: Random, level: int) -> Item:
    if level == 1:
        chance = 5 * rng.randint(1, 19)
        return (
            f"The chance of rain is {chance} percent. What is the chance of no rain, in percent?",
            100 - chance,
        )
    if level == 2:
        balls = rng.choice([10, 20, 25, 50])
        red = rng.randrange(1, balls)
        return (
            f"A bag holds {red} red and {balls - red} blue balls. What is the chance of drawing "
            "a red one at random, in percent?",
            100 * red // balls,
        )
    dice = rng.randint(*((2, 2), (3, 5), (9, 24))[level - 3])
    sides = rng.randint(6, 30 if level == 5 else 12)
    total = rng.randint(2 * dice, (sides - 1) * dice)
    ways = sum(
        (-1) ** k * math.comb(dice, k) * math.comb(total - sides * k - 1, dice - 1)
        for k in range((total - dice) // sides + 1)
    )
    return (
        f"{dice} fair dice, each numbered 1 to {sides}, are rolled. The chance that they total "
        f"{total} is N in {sides**dice}. What is N?",
        ways,
    )


def combinatorics(rng: Random, level: int) -> Item:
    if level == 1:
        a, b = rng.randint(2, 6), rng.randint(2, 6)
        return (
            f"How many outfits of one shirt and one hat come from {a} shirts and {b} hats?",
            a * b,
        )
    if level <= 3:
        n, k = (rng.randint(4, 15), 2) if level == 2 else (rng.randint(11, 30), rng.randint(3, 6))
        return f"In how many ways can a team of {k} be chosen from {n} people?", math.comb(n, k)
    letters = "".join(rng.choices("ABCDEFG", k=10 if level == 4 else 24))
    repeats = math.prod(map(math.factorial, Counter(letters).values()))
    return (
        f"How many distinct strings can be made by arranging all the letters of {letters}?",
        math.factorial(len(letters)) // repeats,
    )


def statistics(rng: Random, level: int) -> Item:
    values = rng.sample(
        range(1, (10, 100, 100, 1000, 1000)[level - 1]), (3, 5, 7, 25, 20)[level - 1]
    )
    if level == 1:
        return f"What is the largest of {listed(values)}?", max(values)
    if level in (2, 4):
        return f"What is the median of {listed(values)}?", sorted(values)[len(values) // 2]
    values[-1] += -sum(values) % len(values)
    mean = sum(values) // len(values)
    if level == 3:
        return f"What is the mean of {listed(values)}?", mean
    return (
        f"What is the sum of squared deviations from the mean of {listed(values)}?",
        sum((value - mean) ** 2 for value in values),
    )


DOMAINS = (
    Domain(
        "arithmetic",
        arithmetic,
        lambda rng: f"What is {digits(rng, 4)} times the number that I wrote down yesterday?",
    ),
    Domain(
        "number theory",
        number_theory,
        lambda rng: f"Which prime number is divisible by {6 * digits(rng, 4)}?",
    ),
    Domain(
        "algebra",
        algebra,
        lambda rng: f"If {digits(rng, 1)}x + {digits(rng, 1)}y = {digits(rng, 3)}, what is x?",
    ),
    Domain(
        "sequences",
        sequences,
        lambda rng: (
            f"An arithmetic sequence has t(1) = {digits(rng, 3)}. What is t({digits(rng, 2)})?"
        ),
    ),
    Domain(
        "geometry",
        geometry,
        lambda rng: f"What is the area of a rectangle whose longer side is {digits(rng, 4)}?",
    ),
    Domain(
        "probability",
        probability,
        lambda rng: (
            f"A bag holds {digits(rng, 4)} red balls and some blue ones. What is the chance of "
            "drawing a red one at random, in percent?"
        ),
    ),
    Domain(
        "combinatorics",
        combinatorics,
        lambda rng: (
            f"In how many ways can a team of {rng.randint(2, 12)} be chosen from the people in "
            f"room {digits(rng, 3)}?"
        ),
    ),
    Domain(
        "statistics",
        statistics,
        lambda rng: (
            f"A list of {digits(rng, 2)} numbers has a mean of {digits(rng, 3)}. "
            "What is its median?"
        ),
    ),
)
