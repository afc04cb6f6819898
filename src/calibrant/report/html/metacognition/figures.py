"""The page's figures."""

import math
from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.figures.series import Mark, series_plot
from calibrant.report.html.blocks import Block, Figure
from calibrant.report.html.common import MAX_DRAWN_MODELS
from calibrant.report.html.slice_map import Entry, Look, slice_map
from calibrant.report.metacognition import STYLES, View
from calibrant.results.metacognition import Profile, Shift, degrees
from calibrant.results.result import slice_name

_META_I = "meta-I2r"  # the font of exported figures has no subscripts
_LOOK = Look((0, 0.08, 0.35), "Orange knows little or nothing, blue the most.", 0)


def accuracy_by_bin(view: View) -> list[Block]:
    marks = [
        Mark(
            panel=view.name(profile, short=True),
            x=each.number,
            y=each.accuracy,
            low=each.low,
            high=each.high,
            tip=f"{view.name(profile)}\nBin {each.number}{_span(profile, each.number)}\n"
            f"Accuracy {each.accuracy:.1%} [{each.low:.1%}, {each.high:.1%}], n = {each.n:,}",
        )
        for profile in view.whole[:MAX_DRAWN_MODELS]
        for each in profile.bins
    ]
    if not marks:
        return []
    x_axis = {"title": "Confidence bin", "format": "d", "values": sorted({m.x for m in marks})}
    figure = Figure(
        name="accuracy-by-bin",
        title="Accuracy in each confidence bin",
        spec=series_plot(marks, x_axis=x_axis, y_axis={"title": "Accuracy", "format": "%"}),
        caption="The steeper the rise, the more the signal knows. Lines are 95% intervals.",
        note=cells.shown_of(MAX_DRAWN_MODELS, len(view.whole), "models"),
    )
    return [figure]


def z_roc(view: View) -> list[Block]:
    marks = [
        Mark(
            panel=view.name(profile, short=True),
            x=x,
            y=y,
            tip=cells.tip(view.name(profile), slope, style),
        )
        for profile in view.whole[:MAX_DRAWN_MODELS]
        if (slope := view.get(profile, "z_roc_slope")) and (style := STYLES["z_roc_slope"])
        for x, y in profile.z_roc
    ]
    if not marks:
        return []
    spec = series_plot(
        marks,
        x_axis={"title": "z(share of wrong answers above the edge)"},
        y_axis={"title": "z(share of right answers)"},
        diagonal=True,
    )
    caption = (
        "One point for each bin edge. The dashed line is chance, and d_a grows with the distance "
        "above it. A slope under 1 means that the signal varies more when the answer is right."
    )
    note = cells.shown_of(MAX_DRAWN_MODELS, len(view.whole), "models")
    return [Figure(name="z-roc", title="z-ROC", spec=spec, caption=caption, note=note)]


def slices(view: View, profiles: Sequence[Profile], number: int) -> list[Block]:
    column = view.result.temperature
    if column is not None and column in profiles[0].slice:
        return _against_temperature(view, profiles, column, f"temperature-{number}")
    return _map(view, profiles, f"meta-i-by-{number}")


def _map(view: View, profiles: Sequence[Profile], name: str) -> list[Block]:
    models = set(view.models[:MAX_DRAWN_MODELS])
    entries = [
        Entry(view.name(p), view.label(p), found)
        for p in profiles
        if p.model in models and (found := view.get(p, "meta_i"))
    ]
    title = f"{_META_I} by {' × '.join(view.within(profiles[0]))}"
    note = cells.shown_of(len(models), len(view.models), "models")
    if not entries:
        return []
    alone = len(view.whole) == 1
    return [slice_map(entries, _LOOK, alone=alone, name=name, title=title, axis=_META_I, note=note)]


def _against_temperature(
    view: View, profiles: Sequence[Profile], column: str, name: str
) -> list[Block]:
    def panel(of: Profile | Shift) -> str:
        rest = (value for other, value in view.within(of).items() if other != column)
        return ", ".join([view.name(of, short=True), *rest])

    capacity = {panel(shift): shift.capacity for shift in view.result.shifts}
    panels = list(dict.fromkeys(map(panel, profiles)))
    marks = []
    for p in profiles:
        x, at = degrees(p.slice[column]), panel(p)
        if not math.isfinite(x) or at not in panels[:MAX_DRAWN_MODELS]:
            continue
        roles = {capacity.get(at, "inner_d_a"): "Capacity", "confidence_criterion": "Policy"}
        roles |= {"criterion": "Policy"} if p.design == "two_choice" else {}
        for metric, role in roles.items():
            if (m := view.get(p, metric)) and m.value is not None:
                tip = cells.tip(f"{view.name(p)}\n{slice_name(p.slice)}", m, STYLES[metric])
                series = f"{role}: {STYLES[metric].label}"
                marks.append(
                    Mark(panel=at, series=series, x=x, y=m.value, low=m.low, high=m.high, tip=tip)
                )
    if not marks:
        return []
    figure = Figure(
        name=name,
        title="Criterion and capacity against temperature",
        spec=series_plot(marks, x_axis={"title": "Temperature"}, y_axis={"title": "z units"}),
        caption="A criterion that moves while capacity stays level is a change of policy: the "
        "model is more or less sure of everything. Lines are 95% intervals.",
        note=cells.shown_of(MAX_DRAWN_MODELS, len(panels), "panels"),
    )
    return [figure]


def _span(profile: Profile, number: int) -> str:
    lower = f", from {profile.edges[number - 2]:.4g}" if number > 1 else ""
    upper = f", below {profile.edges[number - 1]:.4g}" if number <= len(profile.edges) else ""
    return lower + upper
