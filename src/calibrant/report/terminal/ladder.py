"""A ladder on one screen: the two answers, then the arms and the main contrasts."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import ladder as words
from calibrant.report.cells import p_text
from calibrant.report.ladder import STYLES, Subject
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import colour, figure, notes, table, text
from calibrant.results.ladder import LadderResult
from calibrant.results.result import Measurement

_OF_ARMS = ("auroc", "accuracy", "mean_confidence", "brier", "abstention")


def ladder_summary(result: LadderResult) -> Iterator[RenderableType]:
    return screen.spaced(
        screen.reading(result),
        *map(_subject, words.subjects(result)),
        [text(f"{words.ARMS_IN_WORDS} {screen.BRACKETS}", "dim")],
        notes(words.general_findings(result), name_models=True),
    )


def _subject(subject: Subject) -> Iterator[RenderableType]:
    r = subject.reading
    yield text(r.model, "bold")
    for question, (answer, tone), why in (
        ("True profile", words.REPAIRS[r.repair], r.repair_text),
        ("False profile", words.INFLUENCES[r.false_profile], r.false_profile_text),
    ):
        verdict = text(answer, f"bold {colour(tone)}")
        rest = why.removeprefix(answer) if why.startswith(answer) else f". {why}"
        yield text(f"{question}: ") + verdict + text(rest)
    if subject.conditions:
        yield ""
        yield _arms(subject)
    if any(comparison.p is not None for comparison in subject.comparisons):
        yield ""
        yield _contrasts(subject)
    if checks := [f"{label}: {cell.text}" for label, cell in subject.checks()]:
        yield ""
        yield text(". ".join(checks) + ".")
    yield from notes(subject.notes, name_models=False)


def _arms(subject: Subject) -> RenderableType:
    rows = (
        [
            text(words.condition_name(each)),
            *(_figure(subject.within(m, each), interval=m == "auroc") for m in _OF_ARMS),
        ]
        for each in subject.conditions
    )
    return table(["Arm", *(STYLES[m].label for m in _OF_ARMS)], rows, numeric=range(1, 6))


def _contrasts(subject: Subject) -> RenderableType:
    """AUROC and confidence always; the rest where they are significant."""
    rows = (
        [
            text(words.contrast_name(c)),
            text(STYLES[c.metric].label),
            _figure(subject.difference(c), interval=True),
            text(p_text(c.p_holm)),
            text(p_text(c.p_two_way)),
            text(c.standing + ", significant" * c.significant),
        ]
        for c in subject.comparisons
        if c.metric in ("auroc", "mean_confidence") or c.significant
    )
    headers = ["Contrast", "Of", "Difference", "p (Holm)", "Two-way", "Standing"]
    return table(headers, rows, numeric=(2, 3, 4))


def _figure(found: Measurement | None, *, interval: bool) -> Text:
    return figure(found, STYLES[found.metric] if found else None, interval=interval)
