"""Searching a long reply quickly, and keeping track of where things lie in it."""

import re

Span = tuple[int, int]
MARKUP = " \t\r\n*`"


def lowercase(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return text.replace("İ", "i").lower()


def matches_at(pattern: re.Pattern[str], text: str, *openings: str) -> list[re.Match[str]]:
    """The matches that begin with one of `openings`, in order.

    `finditer` would try the pattern at every character, which takes many times as long.
    """
    matches = []
    for opening in openings:
        at = text.find(opening)
        while at >= 0:
            if found := pattern.match(text, at):
                matches.append(found)
            at = text.find(opening, found.end() if found else at + 1)
    return sorted(matches, key=re.Match.start) if len(matches) > 1 else matches


def trimmed(text: str, start: int, end: int, junk: str = MARKUP) -> Span | None:
    piece = text[start:end].lstrip(junk)
    kept = len(piece.rstrip(junk))
    return (end - len(piece), end - len(piece) + kept) if kept else None
