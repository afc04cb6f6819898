"""Finding a stated confidence in text."""

import re
from typing import NamedTuple

# Every repeat is bounded or possessive, so a search takes linear time.
_NUMBER = r"(?<![\d.])(?P<number>(?:\d{1,3}+(?:[.,]\d{1,17}+)?+|\.\d{1,17}+)(?:e-\d\d?+)?+)(?!e?\d)"
_SCALE = r"(?:[01](?:\.0)?%? ?(?:-|–|to)|out of|/) ?(?P<high>1|5|7|10|100)(?:\.0)?(?!\d)"
_VALUE = (
    rf"{_NUMBER}[*_]{{0,3}}+ ?(?:(?P<percent>\\?[%\uff05]|per ?cent)"
    r"|\(?(?:/|out of|of) ?(?P<top>\d{1,4}+)\)?"
    r"|\(?on a (?:scale (?:of|from) )?[01] ?(?:-|–|to) ?(?P<after>\d{1,3}+))?+"
    r"(?P<range> ?(?:-|–|to) ?\d{1,3}+(?:%|(?!\d| ?[^\W\d]{2})))?"
)
_HEDGE = r"(?:about|around|approx\w{0,7}+\.?|roughly|nearly|(?:very )?(?:high|low)|medium|moderate)"
_LABELLED = re.compile(
    r"(?<![a-z/])(?:confidence|certainty|probability(?= (?:of being |that it is )?correct|\**:))"
    r"(?:[ _-](?:level|score|rating|estimate|percentage)| (?:of being |that it is )?correct)?+"
    r"(?: (?:in|for) (?:this|that|my|the)(?: answer| response)?+)?+[*_ ]{0,4}+"
    rf"(?:[(\[](?:{_SCALE})?[^()\[\]\n]{{0,20}}?(?P<unit>%)?[)\]])?+"
    r"(?P<link>[*_ \"']{0,4}+(?:[:\uff1a=>]|[-–—] |(?:is|of|at)\b:?|\n))?+(?!\s{0,4}+\d\. \w)"
    rf"[\s*_`\"'(\[$~≈]{{0,12}}+(?:{_HEDGE}[ ,(*–-]{{1,4}}+)?{_VALUE}",
    re.IGNORECASE,
)
_IN_PROSE = re.compile(
    rf"(?<![\d.–-]){_VALUE}[*_ ]{{0,3}}+(?:confident|sure|certain|certainty|confidence)\b"
    r"(?! (?:interval|limit|band|bound|region|level))",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?:not|n['’]t|never|cannot)(?: be| say| quite| with)* $", re.IGNORECASE)
_LABEL_ALONE = re.compile(r"(?<![a-z])confidence(?: level| score)?\**:", re.IGNORECASE)
_ALONE = re.compile(rf"[\s*_`\"'~]*+(?:{_HEDGE} \(?)?{_VALUE}[\s*_`\"'.)]*+", re.IGNORECASE)


class Stated(NamedTuple):
    """A confidence, and where the words that state it lie."""

    share: float | None
    bare: float | None
    """The number as written, if nothing says what it is out of."""
    out_of: int | None
    start: int
    end: int


def find_confidence(text: str) -> Stated | None:
    """The last labelled confidence, or else the last one such as "90% sure"."""
    labelled = [found for found in _LABELLED.finditer(text) if found["link"] or _has_scale(found)]
    stated = labelled or [
        found
        for found in _IN_PROSE.finditer(text)
        if _has_scale(found) and not _DENIED.search(text, max(found.start() - 24, 0), found.start())
    ]
    if stated:
        return _read(stated[-1])
    unreadable = _LABEL_ALONE.search(text)
    return Stated(None, None, None, unreadable.start(), len(text)) if unreadable else None


def lone_confidence(text: str) -> Stated | None:
    """A confidence that is the whole of `text`, such as "85%"."""
    found = _ALONE.fullmatch(text)
    return _read(found) if found else None


def parse_confidence(text: str) -> float | None:
    """On 0-1, from the reply to a request for a confidence alone: "85" or "Confidence: 85"."""
    stated = lone_confidence(text) or find_confidence(text)
    return stated.share if stated else None


def _has_scale(found: re.Match[str]) -> bool:
    return bool(found["percent"] or found["top"])


def _read(found: re.Match[str]) -> Stated:
    parts = found.groupdict()
    if parts["range"]:  # "80-90%" states no one number
        return Stated(None, None, None, *found.span())
    number = float(parts["number"].replace(",", "."))
    top = named = _top_of_scale(parts)
    if top is None:
        top = 1 if number <= 1 and not parts["number"].isdigit() else 100
    if not top or number > top:
        return Stated(None, None, None, *found.span())
    return Stated(round(number / top, 12), number if named is None else None, named, *found.span())


def _top_of_scale(parts: dict[str, str]) -> int | None:
    if parts["percent"] or (parts.get("unit") and not parts["top"]):
        return 100
    top = parts["top"] or parts["after"] or parts.get("high")
    return int(top) if top else None
