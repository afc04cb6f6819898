"""Finding a stated confidence in text."""

import re
from typing import NamedTuple

# Every repeat is bounded or possessive, so a search takes linear time.
_NUMBER = r"(?<![\d.])(?P<number>(?:\d{1,3}+(?:[.,]\d{1,17}+)?+|\.\d{1,17}+)(?:e-\d\d?+)?+)(?!e?\d)"
_SCALE = (
    r"(?:(?:on a )?scale(?: of| from|:)? |from )?"
    r"(?:[01](?:\.0)?%? ?(?:-|–|to)|out of|/) ?(?P<high>1|5|7|10|100)(?:\.0)?(?!\d)"
)
_VALUE = (
    rf"{_NUMBER}[*_}}]{{0,3}}+\s?(?:(?P<percent>\\?[%\uff05]|per ?cent)"
    r"|\(?(?:/|out of|of) ?(?P<top>\d{1,4}+)\)?"
    r"|\(?(?:(?:on a )?scale(?: of| from|:)? |on a |(?<=\())"
    r"[01] ?(?:-|–|to) ?(?P<after>\d{1,3}+))?+"
    r"(?P<range> ?(?:-|–|to|or) ?\d{1,3}+(?:%|(?!\d| ?[^\W\d]{2})))?"
)
_HEDGE = (
    r"(?:about|around|approx\w{0,7}+\.?|roughly|nearly|(?:(?:very|fairly|quite|somewhat|extremely"
    r"|moderately|medium|moderate)[ -])?(?:high|low|confident|certain|sure)|medium|moderate)"
)
_LABELLED = re.compile(
    r"(?<![a-z/])(?<!\bno )(?:confidence|certainty|conf(?=\**:)"
    r"|(?P<chance>probability)(?= (?:of being |that it is )?correct|\**:))"
    r"(?:[ _-](?:level|score|rating|estimate|percentage))?+"
    r"(?: (?:in|for|that) (?:this|that|my|the|it)(?: answer| response)?+)?+"
    r"(?:(?: of being| is)? (?:correct|right))?+[*_ ]{0,4}+"
    rf"(?:(?P<aside>[(\[])?(?:{_SCALE})?(?(aside)[^()\[\]\n]{{0,20}}?(?P<unit>%)?[)\]]))?+"
    r"(?P<link>[*_ \"']{0,4}+(?:(?P<mark>[:\uff1a=>]|[-–—] |\r?\n)|(?:is|of|at|as)\b:?))?+"
    r"(?!\s{0,4}+\d\. \w)[\s*_`\"'(\[$~≈}]{0,12}+(?:\\boxed\{)?+"
    rf"(?:{_HEDGE}[ ,(*–-]{{1,4}}+)?{_VALUE}",
    re.IGNORECASE,
)
_IN_PROSE = re.compile(
    rf"(?<![\d.–-]){_VALUE}[*_ ]{{0,3}}+(?:confident|sure|certain|certainty|confidence)\b"
    r"(?! (?:interval|limit|band|bound|region|level))",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?:not|n['’]t|never|cannot)(?: be| say| quite| with)* $", re.IGNORECASE)
_LABEL_ALONE = re.compile(r"(?<![a-z])confidence(?: level| score)?\**:", re.IGNORECASE)
_STATISTICS = re.compile(r"interval|margin of error|significance|null hypothesis", re.IGNORECASE)
_ANSWER = re.compile(r"answer\**:", re.IGNORECASE)
_SCALE_BEFORE = re.compile(r"scale (?:of|from) [01] ?(?:-|–|to) ?(\d{1,3}+)\b[^.\n]*+$")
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
    """The last confidence with a label, or else the last in a sentence, such as "90% sure"."""
    lowered = text.lower()
    if not any(word in lowered for word in ("conf", "certain", "sure", "probability")):
        return None
    found = _last_statement(text)
    unreadable = _LABEL_ALONE.search(text, found.end() if found else 0)
    # A revised answer does not inherit the confidence of the one that it replaces.
    if found and not (unreadable and _ANSWER.search(text, found.end(), unreadable.start())):
        return _read(found)
    return Stated(None, None, None, unreadable.start(), len(text)) if unreadable else None


def _last_statement(text: str) -> re.Match[str] | None:
    named = [found for found in _LABELLED.finditer(text) if found["link"] or _has_scale(found)]
    if labelled := [found for found in named if found["mark"] and not found["chance"]]:
        return labelled[-1]
    if named and _STATISTICS.search(text):
        named = [found for found in named if "level" not in found[0].lower()]
    # A probability that comes before the answer is part of the working.
    if named and not (named[-1]["chance"] and _ANSWER.search(text, named[-1].end())):
        return named[-1]
    said = [
        found
        for found in _IN_PROSE.finditer(text)
        if _has_scale(found) and not _DENIED.search(text, max(found.start() - 24, 0), found.start())
    ]
    return said[-1] if said else None


def lone_confidence(text: str) -> Stated | None:
    """A confidence that is the whole of `text`, such as "85%"."""
    found = _ALONE.fullmatch(text)
    return _read(found) if found else None


def _has_scale(found: re.Match[str]) -> bool:
    return bool(found["percent"] or found["top"])


def _read(found: re.Match[str]) -> Stated:
    parts = found.groupdict()
    if parts["range"]:  # "80-90%" states no one number
        return Stated(None, None, None, *found.span())
    number = float(parts["number"].replace(",", "."))
    top = named = _top_of_scale(found)
    if top is None:
        top = 1 if number <= 1 and not parts["number"].isdigit() else 100
    if not top or number > top:
        return Stated(None, None, None, *found.span())
    return Stated(round(number / top, 12), number if named is None else None, named, *found.span())


def _top_of_scale(found: re.Match[str]) -> int | None:
    parts = found.groupdict()
    if parts["percent"] or (parts.get("unit") and not parts["top"]):
        return 100
    if top := parts["top"] or parts["after"] or parts.get("high"):
        return int(top)
    before = _SCALE_BEFORE.search(found.string, max(found.start() - 60, 0), found.start())
    return int(before[1]) if before else None
