"""How far the members' errors coincide."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.cells import Cell, Metric
from calibrant.report.figures.heatmap import Tile, heatmap
from calibrant.report.html.blocks import Block, Figure, Fold, Prose, Table
from calibrant.report.html.common import fold_if_long
from calibrant.report.panel import PanelView
from calibrant.results.result import Measurement

_MAX_PAIRS = 100
_MAX_LETTERS = 300
_PAIR_METRICS = {
    "agreement_rate": Metric("Same answer", cells.percent),
    "phi": Metric("φ"),
    "phi_over_max": Metric("φ / φmax"),
    "same_when_both_wrong": Metric("Same when both wrong", cells.percent),
}


def error_blocks(view: PanelView) -> list[Block]:
    pairs: dict[tuple[str, str], dict[str, Measurement]] = {}
    for metric in _PAIR_METRICS:
        for found in view.all_of(metric, "mate"):
            pairs.setdefault((found.model or "", found.slice["mate"]), {})[metric] = found
    if not pairs:
        return []
    metrics = list(next(iter(pairs.values())))
    leading = "phi" if "phi" in metrics else "agreement_rate"
    ordered = sorted(pairs, key=lambda pair: -(pairs[pair][leading].value or 0))
    table = Table(
        ["Pair", *(_PAIR_METRICS[metric].label for metric in metrics)],
        [
            [Cell(*pair), *(cells.cell(pairs[pair][m], _PAIR_METRICS[m]) for m in metrics)]
            for pair in ordered[:_MAX_PAIRS]
        ],
        numeric=range(1, len(metrics) + 1),
        note="Each pair is measured on all the items that the two share. "
        + "φmax is the highest correlation that their accuracies allow. " * (leading == "phi")
        + cells.shown_of(_MAX_PAIRS, len(pairs), "pairs, the most alike"),
    )
    return [
        Prose(" ".join(view.unanimity())),
        *[_matrix(view, leading)] * (len(pairs) > 1),
        *fold_if_long(f"Each pair ({len(pairs):,})", len(pairs), [table]),
        *_examples(view),
    ]


def _matrix(view: PanelView, metric: str) -> Figure:
    between = {(m.model or "", m.slice["mate"]): m for m in view.all_of(metric, "mate")}
    between |= {(second, first): m for (first, second), m in between.items()}
    drawn, style = sorted({first for first, _ in between}), _PAIR_METRICS[metric]
    numbers = [str(number) for number in range(1, len(drawn) + 1)]
    tiles = [
        _tile(f"{first} ({down})", across, between.get((first, second)), style)
        for first, down in zip(drawn, numbers, strict=True)
        for second, across in zip(drawn, numbers, strict=True)
    ]
    of_errors = metric == "phi"
    return Figure(
        name="error-correlation" if of_errors else "agreement-rate",
        title="Correlation of errors, φ" if of_errors else "How often two members agree",
        spec=heatmap(tiles, columns=numbers, orange=1, white=0.0 if of_errors else 0.5, blue=-0.5),
        caption="The more orange a pair, the less one member adds to the other. "
        f"The {len(drawn)} columns are the same members, by number.",
        note=cells.shown_of(len(drawn), len(view.result.members), "members"),
    )


def _tile(row: str, column: str, found: Measurement | None, style: Metric) -> Tile:
    if found is None:
        return Tile(row, column, None, "", row)
    text = "–" if found.value is None else cells.decimal(found.value, 2)
    tip = cells.tip(f"{found.model}\n{found.slice['mate']}", found, style)
    return Tile(row, column, found.value, text, tip)


def _examples(view: PanelView) -> Sequence[Block]:
    rows = [
        [Cell(_cut(error.item), _cut(error.question or "")), Cell(_cut(error.answer))]
        for error in view.result.shared_errors
    ]
    note = "Check these labels first: when every model gives one answer, the key may be at fault."
    table = Table(["Item", "Answer"], rows, note=note)
    return [Fold(f"Some items that all got wrong alike ({len(rows)})", [table])] if rows else []


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_LETTERS else f"{text[:_MAX_LETTERS]}…"
