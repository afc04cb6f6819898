"""Ways to damage a valid sample a little, so that a parser gets far into it before it stumbles."""

import copy
import json
import math
import re

NUMBERS = [0, -1, 0.5, 2, 2**31, 2**63, -(2**64), 10**400, 1e308, -1e308, 5e-324]
NUMBERS += [math.nan, math.inf, -math.inf]
WORDS = ["", " ", "x", "\ud800", "a\udfffb", "\0", "1e999", "nan", "-", "²", "٣", "İ", "[", "[]"]
WORDS += ["9" * 5000, "[" * 3000, '["\\ud800"]', "[1e999]", f"[{'9' * 400}]", "^.*$", "*", "~x"]
WORDS += ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"]
SHAPES = [None, True, False, [], {}, [None], [[]], [{}], {"": None}, [1, "a"], {"\ud800": 1}]
ODD = NUMBERS + WORDS + SHAPES
PIECES = [*WORDS, *"\n\r\t\"'\\{}]<>(),.:;%/^=|*`$", "\x1b[1m", "\ufeff", "\u0301", "½", "ß", "ﬃ"]
PIECES += ["1e99", "0/0", "9" * 30, "9" * 310, "0." + "0" * 400 + "1", " trillion", "\\u", "\\x"]

# What `json.dumps` cannot write stands in the document as a name.
UNWRITABLE = {
    "LONG NUMBER": "9" * 5000,
    "OVERFLOW": "1e999",
    **{f"{depth} LEVELS": "[" * depth + "]" * depth for depth in (90, 300, 850, 3000)},
}


def mutated(document, rng):
    """A copy of a JSON document with one to three changes."""
    root = [copy.deepcopy(document)]
    for _ in range(rng.choice([1, 1, 2, 3])):
        places = list(_places(root))
        parent, key = rng.choice(places)
        value, change = parent[key], rng.randrange(10)
        if change == 0 and parent is not root:
            del parent[key]
        elif change == 1:
            parent[key] = rng.choice([[value], {"x": value}, json.dumps(value)])
        elif change == 2 and isinstance(parent, dict):
            keys = [name for _, name in places if isinstance(name, str)]
            parent[rng.choice(rng.choice([WORDS, keys]))] = parent.pop(key)
        elif change == 3:
            other, at = rng.choice(places)
            parent[key] = copy.deepcopy(other[at])
        elif change == 4:
            parent[key] = rng.choice(list(UNWRITABLE))
        elif change in (5, 6) and isinstance(value, str):
            parent[key] = edited(value, rng)
        elif change in (5, 6) and isinstance(value, int | float):
            parent[key] = rng.choice(NUMBERS)
        else:
            parent[key] = copy.deepcopy(rng.choice(ODD))
    return root[0]


def edited(text, rng, pieces=PIECES):
    """A text that was cut, added to, or made to stutter."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, 10])
        change = rng.randrange(8)
        if change == 0:
            text = text[:start]
        elif change == 1:
            text = text[:start] + text[start:end] * rng.choice([2, 40, 1000]) + text[end:]
        elif change == 2 and (numbers := list(re.finditer(r"\d+", text))):
            start, end = rng.choice(numbers).span()
            text = text[:start] + rng.choice(pieces) + text[end:]
        else:
            text = text[:start] + rng.choice(pieces) + text[end:]
    return text


def as_json(value):
    return _with_unwritable(json.dumps(value))


def as_lines(records):
    return "\n".join(map(as_json, records if isinstance(records, list) else [records]))


def as_toml(document):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(pairs(value)) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(inline, value)) + "]"
        return repr(value) if isinstance(value, float) else json.dumps(value)

    def pairs(table):
        return (f"{json.dumps(k)} = {inline(v)}" for k, v in table.items() if v is not None)

    return _with_unwritable("\n".join(pairs(document)) if isinstance(document, dict) else "")


def as_bytes(text, rng):
    """As a file holds it, which now and then was damaged as well."""
    if rng.random() < 0.05:
        text = edited(text, rng)
    return text.encode(errors="surrogatepass")


def _with_unwritable(text):
    for name, written in UNWRITABLE.items():
        text = text.replace(f'"{name}"', written)
    return text


def _places(parent):
    for key in list(parent) if isinstance(parent, dict) else range(len(parent)):
        yield parent, key
        if isinstance(parent[key], dict | list):
            yield from _places(parent[key])
