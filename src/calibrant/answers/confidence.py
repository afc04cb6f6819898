"""Finding a stated confidence in text."""

import re
from typing import NamedTuple

from calibrant.answers.scanning import matches_at

# Every repeat is bounded or possessive, so a search takes linear time.
_NUMBER = r"(?<![\d.])(?P<number>(?:\d{1,3}+(?:[.,]\d{1,17}+)?+|\.\d{1,17}+)(?:e-\d\d?+)?+)(?!e?\d)"
_SCALE = (
    r"(?:(?:on a )?scale(?: of| from|:)? |from |between )?"
    r"(?:[01](?:\.0)?%? ?(?:-|–|to|and|,|= ?[a-z ]{1,24}+[,;])|out of|/)"
    r" ?(?P<high>[1-9]\d{0,2}+)(?:\.0)?(?!\d)"
)
_VALUE = (
    rf"{_NUMBER}[*_}}]{{0,3}}+\s?(?:(?P<percent>\\?[%\uff05]|per ?cent)"
    r"|\(?(?:/|out of|of|in(?= (?:5|10|100)\b)|on a(?= \d++.point)) ?\**+(?P<top>\d{1,4}+)\)?"
    r"|\(?(?:(?:on a )?scale(?: of| from|:)? |on a |(?<=\())"
    r"[01] ?(?:-|–|to) ?(?P<after>\d{1,3}+))?+"
    r"(?P<range> ?(?:[-–—~]|to|or) ?\d{1,3}+(?:%| per ?cent| out of|(?!\d| ?[^\W\d]{2})))?"
)
_HEDGE = (
    r"(?:about|around|approx\w{0,7}+\.?|roughly|nearly|(?:(?:very|fairly|quite|somewhat|extremely"
    r"|moderately|medium|moderate)[ -])?(?:high|low|confident|certain|sure)|medium|moderate"
    r"|i(?: would|['’]d) say|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?)"
)
_LABELS = ("conf", "certainty", "probability", "likelihood")
_LABELLED = re.compile(
    r"(?<![a-z/])(?<!\bno )(?:confidence|certainty|conf(?=\**:)"
    r"|(?P<chance>probability|likelihood)(?= (?:of being |that it is )?correct|\**:))"
    r"(?:[ _-](?:level|score|rating|estimate|percentage))?+"
    r"(?: (?:in|for|that) (?:this|that|my|the|it)(?: answer| response)?+)?+"
    r"(?:(?: of being| is)? (?:correct|right))?+[*_ ]{0,4}+"
    rf"(?:(?P<aside>[(\[])?(?:{_SCALE})?(?(aside)[^()\[\]\n]{{0,20}}?(?P<unit>%)?[)\]]))?+"
    r"(?P<link>[*_ \"']{0,4}+"
    r"(?:(?P<mark>[:\uff1a=>\]]|[-–—] |\r?\n)|(?:is|of|at|as|would be)\b:?))?+"
    r"(?!\s{0,4}+\d\. \w)[\s*_`\"'(\[$~≈}]{0,12}+(?:\\boxed\{|(?<=\n)- )?+"
    rf"(?:{_HEDGE}[ ,.(*–—-]{{1,4}}+){{0,3}}{_VALUE}"
    r"(?(percent)|(?(top)|(?(range)|(?! ?(?<= )[a-z]{3,12}s\b))))"  # not "3 sources"
)
_SURE = re.compile(
    r"(?:confident|sure|certain|certainty|confidence)\b"
    r"(?! (?:interval|limit|band|bound|region|level))"
    r"|chance (?:of being|(?:that )?(?:i|it|this)(?: am| is|['’][ms])) (?:right|correct)"
)
_BEFORE_SURE = re.compile(rf"(?<![\d.–-]){_VALUE}[*_ ]{{0,3}}+\Z")
_DENIED = re.compile(
    r"(?:(?:not|n['’]t|never|cannot)(?: be| say| quite| with| even)*"
    r"|(?:less|more) than|at (?:least|most)) $"
)
_LABEL_ALONE = re.compile(r"(?<![a-z])confidence(?: level| score)?\**:")
_STATISTICS = ("interval", "margin of error", "significance", "null hypothesis")
_ANSWER = re.compile(r"answer\**:")
_SCALE_BEFORE = re.compile(r"scale (?:of|from) [01] ?(?:-|–|to) ?(\d{1,3}+)\b[^.\n]*+$")
_ALONE = re.compile(rf"[\s*_`\"'~]*+(?:{_HEDGE} \(?)?{_VALUE}[\s*_`\"'.)]*+")


class Stated(NamedTuple):
    """A confidence, and where the words that state it lie."""

    share: float | None
    bare: float | None
    """The number as written, if nothing says what it is out of."""
    out_of: int | None
    start: int
    end: int


def find_confidence(lowered: str) -> Stated | None:
    """The last confidence with a label, or else the last in a sentence, such as "90% sure"."""
    stated = _last_labelled(lowered) or _last_in_prose(lowered)
    end = stated.end if stated else 0
    unreadable = lowered.find("confidence", end) >= 0 and _LABEL_ALONE.search(lowered, end)
    # A revised answer does not inherit the confidence of the one that it replaces.
    if unreadable and (not stated or _ANSWER.search(lowered, end, unreadable.start())):
        return Stated(None, None, None, unreadable.start(), len(lowered))
    return stated


def _last_labelled(text: str) -> Stated | None:
    named = []
    for found in reversed(matches_at(_LABELLED, text, *_LABELS)):
        if found["mark"] and not found["chance"]:
            return _read(found, found.end())
        if found["link"] or _has_scale(found) or _stands_apart(found):
            named.append(found)
    if named and any(term in text for term in _STATISTICS):
        named = [found for found in named if "level" not in found[0]]
    # A probability that comes before the answer is part of the working.
    if not named or (named[0]["chance"] and _ANSWER.search(text, named[0].end())):
        return None
    return _read(named[0], named[0].end())


def _last_in_prose(text: str) -> Stated | None:
    for sure in reversed(matches_at(_SURE, text, "conf", "sure", "certain", "chance")):
        found = _BEFORE_SURE.search(text, max(sure.start() - 40, 0), sure.start())
        if not (found and _has_scale(found)):
            continue
        if not _DENIED.search(text, max(found.start() - 24, 0), found.start()):
            return _read(found, sure.end())
    return None


def lone_confidence(text: str) -> Stated | None:
    """A confidence that is the whole of `text`, such as "85%"."""
    found = _ALONE.fullmatch(text.lower())
    return _read(found, len(text)) if found else None


def _has_scale(found: re.Match[str]) -> bool:
    return bool(found["percent"] or found["top"])


def _stands_apart(found: re.Match[str]) -> bool:
    """As "(confidence 85)" does, or the same on a line of its own."""
    text, (start, end) = found.string, found.span()
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    return before + after in ("()", "[]") or (before in "\n" and after in "\r\n")


def _read(found: re.Match[str], end: int) -> Stated:
    number = float(found["number"].replace(",", "."))
    top = named = _top_of_scale(found)
    if top is None:
        top = 1 if number <= 1 and not found["number"].isdigit() else 100
    if found["range"] or not top or number > top:  # "80-90%" states no one number
        return Stated(None, None, None, found.start(), end)
    bare = number if named is None else None
    return Stated(round(number / top, 12), bare, named, found.start(), end)


def _top_of_scale(found: re.Match[str]) -> int | None:
    if found["percent"]:
        return 100
    unit, high = found.group("unit", "high") if found.re is _LABELLED else (None, None)
    if top := found["top"] or (unit and 100) or found["after"] or high:
        return int(top)
    before = _SCALE_BEFORE.search(found.string, max(found.start() - 60, 0), found.start())
    return int(before[1]) if before else None
