"""The parts that every terminal summary shares."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.text import Text

from calibrant.report import cells
from calibrant.report.terminal.layout import FittedTable
from calibrant.results.result import REQUIREMENT_NOT_MET, Finding, Measurement, Result, Source
from calibrant.results.wording import counted, printable

ROOMY = 160
"""The width used where no terminal sets one."""
WIDE = 130
"""From this width, a summary shows its fuller tables."""

MAX_LINES = 12
"""Of a table that is not the main one."""
BRACKETS = "Brackets: 95% intervals."
ABOUT_AUROC = f"AUROC: 0.5 is chance, 1 separates right from wrong. {BRACKETS}"

_COLOURS: dict[cells.Tone | None, str] = {"good": "green", "warn": "yellow", "bad": "red"}
_MAX_SOURCES = 4
_MAX_ALIKE_FINDINGS = 3


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def colour(tone: cells.Tone | None) -> str:
    return _COLOURS.get(tone, "")


def heading(title: str, lead: str = "", tone: cells.Tone | None = None) -> Iterator[Text]:
    """The answer in a line, in the words that the page has."""
    yield text(title, f"bold {colour(tone)}")
    if lead:
        yield text(lead)


def spaced(*parts: Iterable[RenderableType]) -> Iterator[RenderableType]:
    """The parts that are not empty, with a blank line between them."""
    for at, lines in enumerate(filter(None, map(list, parts))):
        yield from ["", *lines] if at else lines


def model_names(models: Iterable[str], width: int) -> dict[str, str]:
    """In full where there is room."""
    return {model: model for model in models} if width >= WIDE else cells.short_names(models)


def cell(shown: cells.Cell) -> Text:
    """Its text, with its detail beside it."""
    ends = shown.detail.replace(cells.TO, ", ").replace("%", "")
    return text(shown.text, colour(shown.tone)) + text(f" [{ends}]" if ends else "", "dim")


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
) -> FittedTable:
    return FittedTable(list(map(text, headers)), list(rows), numeric)


def grid(shown: cells.Grid, most: int | None = None) -> Iterator[RenderableType]:
    """It says if it is cut; with no rows there is none."""
    if shown.rows:
        rows = (list(map(cell, row)) for row in shown.rows[:most])
        yield table(shown.columns, rows, numeric=range(shown.names, len(shown.columns)))
        yield from left_out(most or len(shown.rows), len(shown.rows))


def left_out(shown: int, total: int) -> Iterator[Text]:
    if total > shown:
        yield text(f"… and {total - shown:,} more in --report, --csv and --json.", "dim")


def differences(
    title: str, pairs: Sequence[tuple[Text, str, Measurement]]
) -> Iterator[FittedTable]:
    """Each side, what is taken from it, and the difference. Too many are left to the page."""
    if not 0 < len(pairs) <= MAX_LINES:
        return
    others = {other for _, other, _ in pairs}
    is_shared = len(pairs) > len(others) == 1
    rows = (
        [
            side if is_shared else side + text(f" − {other}"),
            text(f"{found.n:,}"),
            figure(found),
            text(cells.p_text(found.p_holm)),
        ]
        for side, other, found in pairs
    )
    first = f"Minus {min(others)}" if is_shared else "Difference"
    yield table([first, "n", title, "p (Holm)"], rows, numeric=(1, 2, 3))


def reading(result: Result) -> Iterator[Text]:
    """What was read and how, and what became of the rows."""
    for source in result.sources[:_MAX_SOURCES]:
        yield text(f"Read {source.name}: {_roles(source)}".removesuffix(": "), "dim")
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
