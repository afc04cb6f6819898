"""Measurements and names as table cells and tooltips."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from calibrant.results import wording
from calibrant.results.result import Measurement

Tone = Literal["good", "info", "warn", "bad", "neutral"]


@dataclass(frozen=True, slots=True)
class Cell:
    """A value, with a `detail` such as its interval. A `tone` makes it a coloured badge."""

    text: str
    detail: str = ""
    tone: Tone | None = None


class Grid(NamedTuple):
    """A table for the terminal and the page alike."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    names: int = 1
    """How many columns come before the numbers."""
    title: str = ""


NOT_APPLICABLE = Cell("–")
TO = "\u00a0to\u00a0"
"""Between the ends of an interval, which never break across lines."""


def percent(value: float) -> str:
    return wording.percent(value, decimals=1)


def points(value: float) -> str:
    return f"{value * 100:+z.1f}".replace("-", "−")


def decimal(value: float, places: int = 3) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def p_text(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


@dataclass(frozen=True, slots=True)
class Metric:
    """A metric's name for readers, and how its numbers are written."""

    label: str
    write: Callable[[float], str] = decimal


SHARE = Metric("Share", percent)
METRICS = {
    "accuracy": Metric("Accuracy", percent),
    "mean_confidence": Metric("Mean confidence", percent),
    "median_confidence": Metric("Median confidence", percent),
    "overconfidence": Metric("Overconfidence", points),
    "ece": Metric("ECE"),
    "brier": Metric("Brier score"),
    "confident_error": Metric("Confident error", percent),
    "auroc": Metric("AUROC"),
    "meta_i": Metric("meta-I₂ᵣ"),
    "aurc": Metric("AURC"),
    "threshold": Metric("Certified threshold", wording.threshold),
    "certified_coverage": Metric("Certified coverage", percent),
    **{
        f"risk_at_{kept}": Metric(f"Error at {kept}% kept", percent)
        for kept in (100, 80, 60, 40, 20)
    },
}


def metric(name: str) -> Metric:
    return METRICS.get(name) or Metric(name.replace("_", " "))


def cell(measurement: Measurement | None, style: Metric | None = None) -> Cell:
    """The value over its interval, or why there is none. `style` overrides `METRICS`."""
    if measurement is None:
        return NOT_APPLICABLE
    if measurement.value is None:
        return Cell("undefined", measurement.reason or "")
    write = (style or metric(measurement.metric)).write
    unit = " pts" if write is points else ""
    if measurement.versus is not None:
        write, unit = (signed, "") if write is decimal else (points, " pts")
    if measurement.low is None or measurement.high is None:
        return Cell(write(measurement.value) + unit)
    interval = f"{write(measurement.low)}{TO}{write(measurement.high)}"
    return Cell(write(measurement.value) + unit, interval)


def bounds(measurement: Measurement | None) -> Cell:
    """For a figure that is only a range, from the worst case to the best."""
    if measurement is None or measurement.low is None or measurement.high is None:
        return NOT_APPLICABLE
    write = metric(measurement.metric).write
    return Cell(f"{write(measurement.low)} to {write(measurement.high)}")


def inline(measurement: Measurement | None, style: Metric | None = None) -> str:
    """The value and its interval, for a sentence."""
    shown = cell(measurement, style)
    return f"{shown.text} ({shown.detail})" if shown.detail else shown.text


def tip(subject: str, measurement: Measurement, style: Metric | None = None) -> str:
    label = (style or metric(measurement.metric)).label
    return f"{subject}\n{label} {inline(measurement, style)}\nn = {measurement.n:,}"


def shown_of(shown: int, total: int, what: str) -> str:
    """Say that only part is shown, where that is so."""
    if shown >= total:
        return ""
    return f"Showing {shown:,} of {total:,} {what}; the JSON and CSV outputs hold every estimate."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def short_names(models: Iterable[str]) -> dict[str, str]:
    """Each model's name without the provider, where that leaves them distinct."""
    short = {model: model.rpartition("/")[2] for model in models}
    is_clear = len(set(short.values())) == len(short) and all(short.values())
    return short if is_clear else {model: model for model in short}
