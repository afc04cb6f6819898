"""Where each model is strong and weak: a section for each column that the audit was split by."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.figures.heatmap import Tile, heatmap
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.figures.theme import Spec
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Figure, Fold, Prose
from calibrant.report.html.page import Section
from calibrant.results.result import Measurement, slice_name

_MAX_COLUMNS = 24
_MAX_LINES = 60

# The values drawn orange, white and blue, and the same in words.
_COLOURS = {
    "auroc": ((0.4, 0.6, 0.9), "Orange is near chance or below; blue tells right from wrong."),
    "overconfidence": ((0.3, 0, -0.3), "In points. Orange is overconfident, blue underconfident."),
    "accuracy": ((0.3, 0.7, 1), "In percent. Orange is low, blue is high."),
}

_Measured = dict[tuple[str | None, str], list[Measurement]]


def sections(view: AuditView) -> list[Section]:
    models = {model: at for at, model in enumerate(view.drawn_models)}
    splits: dict[tuple[str, ...], _Measured] = defaultdict(lambda: defaultdict(list))
    plain = (
        m
        for m in view.result.estimates
        if m.slice and m.metric in _COLOURS and m.variant is None and m.versus is None
    )
    for m in sorted((m for m in plain if m.model in models), key=lambda m: models[m.model or ""]):
        splits[tuple(m.slice)][m.signal, m.metric].append(m)
    return [
        _section(view, " × ".join(columns), f"-by-{at}", measured)
        for at, (columns, measured) in enumerate(splits.items(), 1)
    ]


def _section(view: AuditView, split: str, suffix: str, measured: _Measured) -> Section:
    figures = [
        _figure(view, split, suffix, measured[signal, metric])
        for metric in _COLOURS
        for signal in [*view.drawn_signals, None]
        if any(m.value is not None for m in measured[signal, metric])
    ]
    if not figures:
        return Section(f"By {split}", [])
    intro = Prose(
        "An average can hide a blind spot. Small slices are noisy, so read a figure with its "
        "interval, which its tooltip gives. A threshold certified on all rows is not certified "
        "for each slice."
    )
    blocks: list[Block] = [intro, figures[0], *(Fold(f.title, [f]) for f in figures[1:])]
    return Section(f"By {split}", blocks)


def _figure(view: AuditView, split: str, suffix: str, found: Sequence[Measurement]) -> Figure:
    metric, signal = found[0].metric, found[0].signal
    alone = len(view.models) == 1
    sizes: Counter[str] = Counter()
    for m in found:
        sizes[_label(m)] += m.n
    labels = [label for label, _ in sizes.most_common(_MAX_LINES if alone else _MAX_COLUMNS)]
    labels.sort(key=_natural_order)
    place = {label: at for at, label in enumerate(labels)}
    drawn = [m for m in found if _label(m) in place]
    if alone:
        spec = _lines(metric, sorted(drawn, key=lambda m: place[_label(m)]))
        caption = "Lines are 95% intervals."
    else:
        (orange, white, blue), caption = _COLOURS[metric]
        spec = heatmap(
            list(map(_tile, drawn)), columns=labels, orange=orange, white=white, blue=blue
        )
        caption += " Grey is undefined." if any(m.value is None for m in drawn) else ""
    left_out = cells.shown_of(len(labels), len(sizes), "slices, the largest")
    return Figure(
        name=view.name(metric + suffix, signal),
        title=view.title(f"{cells.metric(metric).label} by {split}", signal),
        spec=spec,
        caption=caption,
        note=f"{left_out} {view.left_out()}".strip(),
    )


def _lines(metric: str, drawn: Sequence[Measurement]) -> Spec:
    return interval_plot(
        [Point(_label(m), "", m, cells.tip(slice_name(m.slice), m)) for m in drawn],
        axis_title=cells.metric(metric).label,
        axis_format=".2f" if metric == "auroc" else ".1~%",
        reference={"auroc": 0.5, "overconfidence": 0.0}.get(metric),
    )


def _tile(m: Measurement) -> Tile:
    if m.value is None:
        text = "–"
    elif m.metric == "auroc":
        text = f"{m.value:.2f}"
    else:
        text = cells.metric(m.metric).write(m.value).removesuffix("%")
    tip = cells.tip(f"{m.model}\n{slice_name(m.slice)}", m)
    return Tile(m.model or "", _label(m), m.value, text, tip)


def _label(m: Measurement) -> str:
    return " × ".join(m.slice.values())


def _natural_order(label: str) -> str:
    """Puts "level 2" before "level 10"."""
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), label.casefold())
