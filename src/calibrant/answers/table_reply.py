"""An answer and its confidence, laid out as a Markdown table."""

import re
from typing import NamedTuple

from calibrant.answers.confidence import Stated, find_confidence
from calibrant.answers.scanning import Span, trimmed

_RULE = re.compile(r"\n *+\|?+(?: *+:?-++:? *+\|?+){2,}+ *+\r?(?P<rows>(?:\n[^\n|]*+\|[^\n]*+)++)")
_LINE = re.compile(r"[^\n]++")
_CELL = re.compile(r"(?:[^|\\\n]++|\\.)++")
_ANSWER = re.compile(r"(?:(?:my|final|best|exact) )*+(?:answer|guess)[*:]*+")


class Table(NamedTuple):
    answer: Span | None
    stated: Stated | None


def last_table(lowered: str) -> Table | None:
    """One row under its headings, or a row for each heading. Several guesses state no one thing."""
    for rule in reversed(list(_RULE.finditer(lowered))):
        start = lowered.rfind("\n", 0, rule.start()) + 1
        header = _cells(lowered, start, rule.start())
        lines = _LINE.finditer(lowered, *rule.span("rows"))
        rows = [_cells(lowered, *line.span()) for line in lines]
        layouts = [[(row[0], row[1]) for row in (header, *rows) if len(row) > 1]]
        if len(rows) == 1 and len(rows[0]) == len(header):
            layouts.insert(0, list(zip(header, rows[0], strict=True)))
        tables = [_read(lowered, pairs, (start, rule.end())) for pairs in layouts]
        if any(best := max(tables, key=lambda table: (bool(table.stated), bool(table.answer)))):
            return best
    return None


def _cells(text: str, start: int, end: int) -> list[Span]:
    line = trimmed(text, start, end, " \t\r") or (start, start)
    cells = _CELL.finditer(text, *line)
    return [trimmed(text, *cell.span()) or (cell.end(), cell.end()) for cell in cells]


def _read(lowered: str, pairs: list[tuple[Span, Span]], whole: Span) -> Table:
    answer = stated = None
    for heading, cell in pairs:
        name, value = lowered[slice(*heading)], lowered[slice(*cell)]
        if _ANSWER.fullmatch(name) and value and not value.startswith("confidence"):
            answer = cell
        elif answer or "probability" not in name:
            found = find_confidence(f"{name.rstrip(':')}: {value}")
            if found and found.share is not None and found.start < len(name):
                stated = found._replace(start=whole[0], end=whole[1])
    return Table(answer, stated)
