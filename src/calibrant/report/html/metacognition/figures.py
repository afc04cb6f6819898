"""The page's figures."""

import math
from collections import Counter
from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.figures.heatmap import Tile, heatmap
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.figures.series import Mark, series_plot
from calibrant.report.html.blocks import Block, Figure
from calibrant.report.metacognition import STYLES, View
from calibrant.results.metacognition import Profile, Shift, degrees
from calibrant.results.result import slice_name

_MAX_PANELS = 48
_MAX_COLUMNS = 24
_META_I = "meta-I2r"  # the font of exported figures has no subscripts


def accuracy_by_bin(view: View) -> list[Block]:
    marks = [
        Mark(
            panel=view.name(profile),
            x=each.number,
            y=each.accuracy,
            low=each.low,
            high=each.high,
            tip=f"{view.name(profile)}\nBin {each.number}{_span(profile, each.number)}\n"
            f"Accuracy {each.accuracy:.1%} [{each.low:.1%}, {each.high:.1%}], n = {each.n:,}",
        )
        for profile in view.whole[:_MAX_PANELS]
        for each in profile.bins
    ]
    if not marks:
        return []
    x_axis = {"title": "Confidence bin", "format": "d", "values": sorted({m.x for m in marks})}
    figure = Figure(
        name="accuracy-by-bin",
        title="Accuracy in each confidence bin",
        spec=series_plot(marks, x_axis=x_axis, y_axis={"title": "Accuracy", "format": ".0%"}),
        caption="The steeper the rise, the more the signal knows. Lines are 95% intervals.",
        note=cells.shown_of(_MAX_PANELS, len(view.whole), "models"),
    )
    return [figure]


def z_roc(view: View) -> list[Block]:
    marks = [
        Mark(panel=view.name(profile), x=x, y=y, tip=cells.tip(view.name(profile), slope, style))
        for profile in view.whole[:_MAX_PANELS]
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
    note = cells.shown_of(_MAX_PANELS, len(view.whole), "models")
    return [Figure(name="z-roc", title="z-ROC", spec=spec, caption=caption, note=note)]


def slices(view: View, profiles: Sequence[Profile], number: int) -> list[Block]:
    column = view.result.temperature
    if column is not None and column in profiles[0].slice:
        return _against_temperature(view, profiles, column, f"temperature-{number}")
    return _map(view, profiles, f"meta-i-by-{number}")


def _map(view: View, profiles: Sequence[Profile], name: str) -> list[Block]:
    sizes: Counter[str] = Counter()
    for profile in profiles:
        sizes[_label(view, profile)] += sum(each.n for each in profile.bins)
    labels = sorted(label for label, _ in sizes.most_common(_MAX_COLUMNS))
    models = view.models[:_MAX_PANELS]
    found = [
        (p, m, cells.tip(f"{view.name(p)}\n{slice_name(p.slice)}", m, STYLES["meta_i"]))
        for p in profiles
        if _label(view, p) in labels and p.model in models and (m := view.get(p, "meta_i"))
    ]
    if len(view.whole) == 1:
        points = [Point(_label(view, p), "", m, tip) for p, m, tip in found]
        spec = interval_plot(points, axis_title=_META_I, axis_format=".2f", reference=0)
        caption = "Lines are 95% intervals."
    else:
        tiles = [
            Tile(
                view.name(p),
                _label(view, p),
                m.value,
                "–" if m.value is None else f"{m.value:z.2f}",
                t,
            )
            for p, m, t in found
        ]
        spec = heatmap(tiles, columns=labels, orange=0, white=0.08, blue=0.35)
        caption = "Orange knows little or nothing, blue the most; grey cannot be estimated."
    notes = [
        cells.shown_of(len(labels), len(sizes), "slices, the largest"),
        cells.shown_of(len(models), len(view.models), "models"),
    ]
    title = f"{_META_I} by {' × '.join(view.within(profiles[0]))}"
    return [
        Figure(name=name, title=title, spec=spec, caption=caption, note=" ".join(notes).strip())
    ]


def _against_temperature(
    view: View, profiles: Sequence[Profile], column: str, name: str
) -> list[Block]:
    def panel(of: Profile | Shift) -> str:
        rest = (value for other, value in view.within(of).items() if other != column)
        return ", ".join([view.name(of), *rest])

    capacity = {panel(shift): shift.capacity for shift in view.result.shifts}
    panels = list(dict.fromkeys(map(panel, profiles)))
    marks = []
    for p in profiles:
        x, at = degrees(p.slice[column]), panel(p)
        if not math.isfinite(x) or at not in panels[:_MAX_PANELS]:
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
        note=cells.shown_of(_MAX_PANELS, len(panels), "panels"),
    )
    return [figure]


def _label(view: View, profile: Profile) -> str:
    return " × ".join(view.within(profile).values())


def _span(profile: Profile, number: int) -> str:
    lower = f", from {profile.edges[number - 2]:.4g}" if number > 1 else ""
    upper = f", below {profile.edges[number - 1]:.4g}" if number <= len(profile.edges) else ""
    return lower + upper
