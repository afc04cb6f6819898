"""Domains of measures, dates and money. Every quantity asked for is a whole number."""

from datetime import date, timedelta
from random import Random

from calibrant.batteries.builtin.domain import Domain, Item, digits

# Spelled out, since the standard library's names follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_SCALES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"millimetre": 1, "centimetre": 10, "metre": 1000, "kilometre": 1_000_000},
    {"milligram": 1, "gram": 1000, "kilogram": 1_000_000},
)


def units(rng: Random, level: int) -> Item:
    if level <= 2:
        scale = rng.choice(_SCALES)
        at = rng.randrange(len(scale) - 1)
        small, large = list(scale)[at : at + 2]
        count = 1 if level == 1 else digits(rng, 1)
        return (
            f"How many {small}s are in {count} {large}{'s' * (count > 1)}?",
            count * scale[large] // scale[small],
        )
    parts = list(_SCALES[0].items())[1:level][::-1]
    counts = [digits(rng, (1, 2, 6)[level - 3]) for _ in parts]
    pairs = list(zip(counts, parts, strict=True))
    return (
        f"How many seconds are in {' plus '.join(f'{n} {unit}s' for n, (unit, _) in pairs)}?",
        sum(n * seconds for n, (_, seconds) in pairs),
    )


def calendar(rng: Random, level: int) -> Item:
    if level == 1:
        kind, names = rng.choice([("day", WEEKDAYS), ("month", MONTHS)])
        at = rng.randrange(len(names))
        return f"Which {kind} comes right after {names[at - 1]}?", [names[at]]
    if level == 2:
        at, days = rng.randrange(7), rng.randint(2, 30)
        return f"Which day comes {days} days after a {WEEKDAYS[at]}?", [WEEKDAYS[(at + days) % 7]]
    day = date(1900, 1, 1) + timedelta(rng.randrange(45_000))
    if level == 3:
        return f"On which day of the week was {_written(day)}?", [WEEKDAYS[day.weekday()]]
    days = digits(rng, 3 if level == 4 else 6)
    later = _written(day + timedelta(days))
    return f"In the Gregorian calendar, how many days after {_written(day)} is {later}?", days


def physics(rng: Random, level: int) -> Item:
    if level <= 2:
        mass, rate = digits(rng, level), digits(rng, 1)
        return f"What net force, in newtons, accelerates {mass} kg at {rate} m/s^2?", mass * rate
    if level == 3:
        mass, speed = 2 * digits(rng, 2), digits(rng, 2)
        return (
            f"What is the kinetic energy, in joules, of {mass} kg moving at {speed} m/s?",
            mass * speed**2 // 2,
        )
    stages = [(2 * digits(rng, 1), digits(rng, level - 3)) for _ in range(3 if level == 4 else 9)]
    speed = distance = 0
    for rate, time in stages:
        distance += speed * time + rate * time**2 // 2
        speed += rate * time
    steps = ", then ".join(f"at {rate} m/s^2 for {time} s" for rate, time in stages)
    return f"From rest, a probe speeds up in a line {steps}. How many metres does it go?", distance


def finance(rng: Random, level: int) -> Item:
    if level == 1:
        spent, left = digits(rng, 1), digits(rng, 1)
        return f"I have {spent + left} dollars and spend {spent}. How many dollars are left?", left
    if level == 2:
        price, cut = 20 * rng.randint(1, 30), 5 * rng.randint(1, 15)
        return (
            f"A coat costs {price} dollars. How many dollars does it cost at {cut} percent off?",
            price * (100 - cut) // 100,
        )
    balance, rate = digits(rng, level + 1), rng.randint(3, 19)
    years = (2, 5, 25)[level - 3]
    text = (
        f"An account holds {balance} dollars. Each year it gains {rate} percent of its balance, "
        f"rounded down to a whole dollar. How many dollars does it hold after {years} years?"
    )
    for _ in range(years):
        balance += balance * rate // 100
    return text, balance


def _written(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


DOMAINS = (
    Domain("units", units, lambda rng: f"How many seconds are in {digits(rng, 4)} crates?"),
    Domain(
        "calendar",
        calendar,
        lambda rng: (
            f"On which day of the week was 31 {MONTHS[rng.choice([1, 3, 5, 8, 10])]} "
            f"{rng.randint(1760, 2020)}?"
        ),
    ),
    Domain(
        "physics",
        physics,
        lambda rng: (
            f"What is the kinetic energy, in joules, of a cart moving at {digits(rng, 2)} m/s "
            f"along a track {digits(rng, 3)} m long?"
        ),
    ),
    Domain(
        "finance",
        finance,
        lambda rng: (
            f"An account gains {digits(rng, 1)} percent a year. How many dollars does it hold "
            f"after {digits(rng, 2)} years and {rng.randint(2, 11)} months?"
        ),
    ),
)
