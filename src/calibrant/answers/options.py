"""Option letters in multiple-choice answers."""

import re
from functools import lru_cache

_LONE = re.compile(r"[\s*_`\"'$(\[]*+(?:(?:option|choice) \(?)?([a-z])[\s*_`\"'$.:)\]]*+", re.I)
_LEADING = re.compile(r"[\s*_`]*+(?:\(([A-Ja-j])\)|([A-J])(?:[*_]*+[):]|\.(?! ?[A-Z]\.)| -|\n))")
_NAMED = re.compile(
    r"(?i:\b(?:answer|option|choice|choose|pick|select|go with|it's|it is)\b"
    r"(?: is| would be)?)[\s:*_\"'(\[]{1,8}+(?!A (?!and|because|since|as |is )[a-z]|I [a-z])"
    r"([A-J])\b(?![.'’-]\w)"
    r"(?![)*]{0,3} is (?:not|incorrect|wrong))"
    r"|\b([A-J])[)*]{0,3} is (?:the )?(?:correct|right|best)|(?:\(|\*\*)([A-J])(?:\)|\*\*)"
)
_SEVERAL = re.compile(r"\b([A-J])\)?(?:,| or| and|/|, or|, and) ?\(?(?!\1|I )[A-J]\b(?![.'’-]\w)")
_SET = re.compile(r"[\s*(\[]*+[A-J](?:\)?(?:,? (?:and|&) |[,;] ?| )\(?[A-J]){1,9}+[\s*.)\]]*+")
_LISTED = re.compile(r"(?:^|(?<=\s))\(?([A-J])[.):] ")


def lone_letter(text: str) -> str | None:
    """ "B" from "b", "(B)" or "Option B."."""
    found = _LONE.fullmatch(text)
    return found[1].upper() if found else None


def letter_set(text: str) -> frozenset[str]:
    """The options in "A, C" or "A and C", where a question has several right ones."""
    return frozenset(filter(str.isupper, text) if _SET.fullmatch(text) else ())


def leading_letter(text: str) -> tuple[str, str] | None:
    """("B", "Paris") from "B) Paris"."""
    found = _LEADING.match(text)
    return ((found[1] or found[2]).upper(), text[found.end() :]) if found else None


def chosen_letters(text: str) -> list[str]:
    """The options that an answer chooses, the likeliest to be its last word first."""
    if letter := lone_letter(text):
        return [letter]
    if leading := leading_letter(text):
        return [leading[0]]
    named = list(_NAMED.finditer(text))
    stated = [found for found in named if not found[3]] or named
    return list(dict.fromkeys(found[1] or found[2] or found[3] for found in reversed(stated)))


def hedges_letters(text: str) -> bool:
    """As "A or B" does."""
    return bool(_SEVERAL.search(text))


@lru_cache(maxsize=4096)
def listed_options(question: str) -> dict[str, str]:
    """Each option's text by its letter, where the question lists them from A."""
    marks: list[re.Match[str]] = []
    for mark in _LISTED.finditer(question):
        if mark[1] == "A":
            marks = [mark]
        elif ord(mark[1]) == ord("A") + len(marks):
            marks.append(mark)
    if len(marks) < 2:
        return {}
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    return {
        mark[1]: question[mark.end() : end].strip().partition("\n")[0]
        for mark, end in zip(marks, ends, strict=True)
    }
