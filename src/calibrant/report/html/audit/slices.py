"""Where each model is strong and weak: a section for each column that the audit was split by."""

from collections import defaultdict
from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Figure, Fold, Prose
from calibrant.report.html.page import Section
from calibrant.report.html.slice_map import Entry, Look, slice_map
from calibrant.results.result import Measurement

_LOOKS = {
    "auroc": Look(
        (0.4, 0.6, 0.9), "Orange is near chance or below; blue tells right from wrong.", 0.5
    ),
    "overconfidence": Look(
        (0.3, 0, -0.3), "In points. Orange is overconfident, blue underconfident.", 0
    ),
    "accuracy": Look((0.3, 0.7, 1), "In percent. Orange is low, blue is high."),
}

_Measured = dict[tuple[str | None, str], list[Measurement]]


def sections(view: AuditView) -> list[Section]:
    models = {model: at for at, model in enumerate(view.drawn_models)}
    splits: dict[tuple[str, ...], _Measured] = defaultdict(lambda: defaultdict(list))
    plain = (
        m
        for m in view.result.estimates
        if m.slice and m.metric in _LOOKS and m.variant is None and m.versus is None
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
        for metric in _LOOKS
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
    label = cells.metric(metric).label
    return slice_map(
        [Entry(m.model or "", " × ".join(m.slice.values()), m) for m in found],
        _LOOKS[metric],
        alone=len(view.models) == 1,
        name=view.name(metric + suffix, signal),
        title=view.title(f"{label} by {split}", signal),
        axis=label,
        note=view.left_out(),
    )
