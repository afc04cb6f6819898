"""Answers made of symbols, where punctuation is the meaning."""

import re

from calibrant.answers.words import fold

MAX_LENGTH = 200

_WORDY = re.compile(r"(?<![\\a-z])(?!sqrt|sin|cos|tan|log|exp|inf|frac)[a-z]{3}")
_SYMBOLIC = re.compile(
    r"[\\^√π=<>≤≥]|[\w)] ?[+*/×] ?[\w(]|\d ?[a-z]? ?- ?[a-z(]\b|\b[a-z] ?- ?\d|\d[a-z] ?- ?\d"
    r"|[(\[]-?\d[\d.]*+, ?-?\d|\w\(-?\w|\d!|\d[xyz]\b"
)
_MATHEMATICAL = re.compile(r"[\d\\^=+π]")
_VARIABLE = re.compile(r"\d[xyz]")
_UNIT = re.compile(r"\d ?(?:[a-z]{1,2}/[a-z]|[ck]?m\^[23]$)")
_LATEX_NOISE = re.compile(r"\\(?:left|right|displaystyle|boxed|text\w{0,2}|mathrm|[,;!()\[\] ])|\$")
_FRACTION = re.compile(r"\\[dt]?frac(?:\{([^{}]*+)\}|(\w))(?:\{([^{}]*+)\}|(\w))")
_SYMBOLS = (
    *(("\\cdot", "*"), ("\\times", "*"), ("×", "*"), ("·", "*"), ("**", "^"), ("√", "sqrt")),
    *(("π", "pi"), ("^\\circ", ""), ("°", ""), ("\\", ""), ("{", "("), ("}", ")")),
)
_NEEDLESS = re.compile(r"\((-?[\d.]++|[a-z]{1,2})\)|\*(?=[a-z(])")
_MIXED = re.compile(r"(?<![\d.^/])(\d{1,15}+) (\d{1,15}+)/(\d{1,15}+)")
_DECIMAL = r"\d{1,30}+(?:\.\d{1,30}+)?"
_VALUE = re.compile(rf"(-?{_DECIMAL})(?:/(-?{_DECIMAL})|[*x]10\^(-?\d\d?))?")
_TYPESET = re.compile(r"\{(,)\}|(,)\\!|\\([%$])|\\text(?:rm|bf)?\{([^{}\\]*+)\}")
_PLAIN_NUMBER = re.compile(r"[\d,.]++(?:[Ee]\+\d++)?")


def untypeset(text: str) -> str:
    r"""With 1{,}000 as 1,000, and 5\text{ cm} as 5 cm."""
    if "\\" not in text and "{" not in text:
        return text
    return _TYPESET.sub(lambda found: found[found.lastindex or 0], text)


def formula(text: str) -> str | None:
    """One spelling of a short text that is all mathematics; otherwise None.

    >>> formula(r"$x = \\dfrac{1}{2}$"), formula("x**2 + 1"), formula("AC/DC")
    ('1/2', 'x^2+1', None)
    """
    if len(text) > MAX_LENGTH or _PLAIN_NUMBER.fullmatch(text):
        return None
    text = fold(text).strip(" *`.")
    if _WORDY.search(text) or not _SYMBOLIC.search(text):
        return None
    is_maths = _VARIABLE.search(text) or (_MATHEMATICAL.search(text) and not _UNIT.search(text))
    return compact(text) if is_maths else None


def compact(folded: str) -> str:
    """The last side of an equation, with no spaces and no typesetting."""
    text = _LATEX_NOISE.sub("", folded)
    text = _MIXED.sub(lambda m: f"{int(m[1]) * int(m[3]) + int(m[2])}/{m[3]}", text)
    text = "".join(text.split())
    text = _FRACTION.sub(lambda m: f"({m[1] or m[2]})/({m[3] or m[4]})", text)
    for written, plain in _SYMBOLS:
        text = text.replace(written, plain)
    text = _NEEDLESS.sub(lambda found: found[1] or "", text).rstrip(".")
    return text[2:] if re.fullmatch(r"[a-z]=[^=]+", text) else text


def value_of(written: str) -> float | None:
    """Of a number, a fraction or scientific notation, as `formula` spells them."""
    found = _VALUE.fullmatch(written)
    if not found or not float(found[2] or 1):
        return None
    return float(found[1]) / float(found[2] or 1) * 10.0 ** int(found[3] or 0)
