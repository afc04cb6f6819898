"""An audit's checks, beside its verdicts."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from calibrant.report.audit import LABELS, overall
from calibrant.report.terminal.screen import text
from calibrant.results.audit import Check, Outcome

_MARKS: dict[Outcome, tuple[str, str]] = {
    "passed": ("✓", "green"),
    "flagged": ("!", "yellow"),
    "unchecked": ("?", "dim"),
}


def check_lines(checks: Sequence[Check]) -> Iterator[Text]:
    """For one model: the checks that pass share a line, and each other says why."""
    if passed := [LABELS[check.name] for check in checks if check.outcome == "passed"]:
        yield text(*_MARKS["passed"]) + text(f" Checks passed: {', '.join(passed)}", "dim")
    for check in checks:
        if check.outcome != "passed":
            mark, style = _MARKS[check.outcome]
            yield text(f"{mark} {LABELS[check.name].capitalize()}: {check.text}", style)


def checks_line(checks: Sequence[Check]) -> Text:
    if any(check.outcome == "flagged" for check in checks):
        return text(f"Checks (!): {overall(checks)}.", "yellow")
    return text(f"Checks: {overall(checks)}.", "dim")
