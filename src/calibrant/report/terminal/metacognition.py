"""A metacognition analysis on one screen."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import metacognition as shared
from calibrant.report.cells import p_text
from calibrant.report.metacognition import STYLES, View
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import MAX_LINES, WIDE, figure, table, text
from calibrant.results.metacognition import MetacognitionResult, Profile
from calibrant.results.result import Measurement

_ABOUT = (
    "meta-I₂ᵣ: the share of the doubt about being right that confidence removes, from 0 to 1. "
    + screen.BRACKETS
)
_LEADING = ("meta_i", "m_ratio")


def metacognition_summary(result: MetacognitionResult, width: int) -> Iterator[RenderableType]:
    view, wide = View(result), width >= WIDE
    metrics = shared.TYPE_2 if wide else ("accuracy", "meta_i", "auroc", "d_a")
    fitted = shared.fitted(view.whole)
    pairs = [
        (text(view.name(m, short=not wide)), view.model(m.versus, short=not wide), m)
        for m in (pair["meta_i"] for pair in view.between_models())
    ]
    return screen.spaced(
        screen.reading(result),
        screen.heading(view.title()),
        [_figures(view, "Model", view.whole, metrics, wide), text(_ABOUT, "dim")],
        [_figures(view, shared.fit_title(fitted), fitted, shared.FITTED, wide)] if fitted else (),
        *(_slices(view, " × ".join(by), profiles, wide) for by, profiles in view.slicings.items()),
        screen.differences("meta-I₂ᵣ", pairs),
        screen.notes(result.findings, name_models=len(view.models) > 1),
    )


def _figures(
    view: View, title: str, profiles: Sequence[Profile], metrics: Sequence[str], wide: bool
) -> RenderableType:
    def shown(profile: Profile, metric: str) -> Text:
        found = view.get(profile, metric)
        if metric == "meta_i_p":
            return text(p_text(found.value if found else None))
        return figure(found, interval=metric in _LEADING or (wide and metric != "accuracy"))

    rows = [[_name(view, p, wide), *(shown(p, metric) for metric in metrics)] for p in profiles]
    headers = [title, *(STYLES[metric].label for metric in metrics)]
    return table(headers, rows, numeric=range(1, len(headers)))


def _name(view: View, profile: Profile, wide: bool) -> Text:
    name, where = view.name(profile, short=not wide), view.label(profile)
    return text(f"{name}: {where}" if where and len(view.whole) > 1 else where or name)


def _slices(
    view: View, split: str, profiles: Sequence[Profile], wide: bool
) -> Iterator[RenderableType]:
    """Every slice where they are few, or else each model's weakest and strongest."""
    if len(profiles) <= MAX_LINES:
        metrics = ["accuracy", "meta_i", "auroc", "m_ratio" if shared.fitted(profiles) else "d_a"]
        if view.result.temperature in profiles[0].slice:
            metrics.append("confidence_criterion")
        if not wide:
            metrics = [metric for metric in metrics if metric not in ("accuracy", "auroc")]
        yield _figures(view, f"By {split}", profiles, metrics, wide)
        return
    ranges: dict[str, list[tuple[Measurement, str]]] = {}
    for profile in profiles:
        if (found := view.get(profile, "meta_i")) and found.value is not None:
            name = view.name(profile, short=not wide)
            ranges.setdefault(name, []).append((found, view.label(profile)))
    rows = [
        [text(name), *(figure(m, interval=wide) + text(f" {at}") for m, at in (ends[0], ends[-1]))]
        for name, each in ranges.items()
        if (ends := sorted(each, key=lambda pair: pair[0].value or 0))
    ]
    yield table([f"By {split}", "Lowest meta-I₂ᵣ", "Highest"], rows[:MAX_LINES])
    shown = f"The first {MAX_LINES} of {len(rows):,} models. " if len(rows) > MAX_LINES else ""
    yield text(f"{shown}All {len(profiles):,} slices are in --report, --csv and --json.", "dim")
