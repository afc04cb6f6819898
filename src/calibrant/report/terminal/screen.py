"""The parts that every terminal summary shares."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from calibrant.report import cells
from calibrant.results.result import REQUIREMENT_NOT_MET, Finding, Measurement, Result, Source
from calibrant.results.wording import counted, printable

ROOMY = 160
"""The width used where no terminal sets one."""
WIDE = 130
"""From this width, a summary shows its fuller tables."""

_COLOURS: dict[cells.Tone | None, str] = {"good": "green", "warn": "yellow", "bad": "red"}
_LEAST_NAME_WIDTH = 10
_MAX_SOURCES = 4
_MAX_ALIKE_FINDINGS = 3


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def colour(tone: cells.Tone | None) -> str:
    return _COLOURS.get(tone, "")


def cell(shown: cells.Cell) -> Text:
    """Its text, with its detail beside it."""
    ends = shown.detail.replace(cells.TO, ", ").replace("%", "")
    return text(shown.text) + text(f" [{ends}]" if ends else "", "dim")


def with_interval(shown: cells.Cell) -> Text:
    """As `cell`, but without any other kind of detail, such as why a value is undefined."""
    return cell(shown) if cells.TO in shown.detail else text(shown.text)


def figure(
    measurement: Measurement | None, style: cells.Metric | None = None, *, interval: bool = True
) -> Text:
    """A value with its interval beside it."""
    shown = cells.cell(measurement, style)
    return with_interval(shown) if interval else text(shown.text)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Text]], *, numeric: Collection[int] = ()
) -> Table:
    """On a narrow screen the widest columns give way first, and they fold, never cut."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for position, header in enumerate(headers):
        grid.add_column(
            text(header),
            justify="right" if position in numeric else "left",
            min_width=None if position else _LEAST_NAME_WIDTH,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*row)
    return grid


def reading(result: Result) -> Iterator[Text]:
    """What was read and how, and what became of the rows."""
    for source in result.sources[:_MAX_SOURCES]:
        yield text(f"Read {source.name}: {_roles(source)}", "dim")
    if (more := len(result.sources) - _MAX_SOURCES) > 0:
        yield text(f"… and {counted(more, 'more input')}; --json lists each.", "dim")
    rows = result.rows
    excluded = ", ".join(f"{count:,} {reason}" for reason, count in rows.excluded.items())
    fate = f"{rows.used:,} used; excluded: {excluded}" if excluded else "all used"
    yield text(f"{counted(rows.read, 'row')}, {fate}.", "dim")


def notes(findings: Iterable[Finding], *, name_models: bool) -> Iterator[Text]:
    """A few findings of each kind, and every unmet requirement."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding)
    for code, alike in by_code.items():
        failed = code == REQUIREMENT_NOT_MET
        shown = alike if failed or len(alike) <= _MAX_ALIKE_FINDINGS else alike[:1]
        for finding in shown:
            subject = f"{finding.model}: " if finding.model and name_models else ""
            others = len(alike) - len(shown)
            more = f" ({others:,} more like this in --report and --json.)" if others else ""
            line = f"{'✗' if failed else '•'} {subject}{finding.text}{more}"
            yield text(line, "red" if failed else "")


def as_string(parts: Iterable[RenderableType]) -> str:
    buffer = io.StringIO()
    console = Console(file=buffer, width=ROOMY, force_jupyter=False, color_system=None)
    for part in parts:
        console.print(part)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _roles(source: Source) -> str:
    described = []
    for role, column in source.columns.items():
        scale = f" on {source.scales[role]}" if role in source.scales else ""
        described.append(f"{role}{'' if column == role else f' = {column}'}{scale}")
    return ", ".join(described)
