"""A panel on one screen: against each member's own signal, where it fails, and what else to use."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import cells
from calibrant.report.cells import SHARE, capital
from calibrant.report.panel import LIFT, PanelView, fifth_name, words
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import WIDE, colour, figure, notes, table, text
from calibrant.results.panel import BestPanel, PanelResult

_MAX_MEMBERS = 40


def panel_summary(result: PanelResult, width: int) -> Iterator[RenderableType]:
    view = PanelView(result)
    title, tone = view.title()
    first, rest = view.split_findings()
    return screen.spaced(
        screen.reading(result),
        screen.heading(title, view.lead(), tone),
        notes(first, name_models=False),
        _ranking(view, width) if view.graded else _levels(view),
        map(text, [*view.worth(), *view.leaked()]),
        _difficulty(view),
        map(text, [*view.unanimity(), *_correlation(view)]),
        _best(view, result.best) if result.best else (),
        notes(rest, name_models=len(result.members) > 1),
    )


def _ranking(view: PanelView, width: int) -> Iterator[RenderableType]:
    result, own, wide = view.result, view.result.own_signal, width >= WIDE
    names = screen.model_names(result.members, width)

    def row(name: Text, model: str | None, variant: str | None = None) -> list[Text]:
        said, tone = view.outcome(model) if model else ("", "neutral")
        gain = figure(view.gain(model, variant), interval=wide or not model)
        compared = [figure(view.own(model, variant), interval=False)]
        compared += [gain, text(said, colour(tone))] if wide else [gain]
        if not wide:
            gain.stylize(colour(tone))
        return [
            name,
            *[figure(view.get("accuracy", model, variant), interval=False)] * wide,
            figure(view.get("auroc", model, variant), interval=wide or not own),
            *(compared if own else ()),
        ]

    members = view.members()
    rows = [row(text(names[member]), member) for member in members[:_MAX_MEMBERS]]
    if view.whole is None:
        rows += [row(text("Pooled", "bold"), None), row(text("Mean over members"), None, "macro")]
    headers = ["AUROC of", *["Accuracy"] * wide, capital(words(result.signal))]
    headers += [capital(words(own)), "Difference", *["Better"] * wide] if own else []
    yield table(headers, rows, numeric=range(1, 5))
    if left_out := cells.shown_of(_MAX_MEMBERS, len(members), "members, those helped least"):
        yield text(left_out, "dim")
    for signal in result.signals[1:]:
        if signal != own:
            yield text(f"AUROC of {words(signal)}: ") + figure(
                view.get("auroc", view.whole, signal=signal)
            )
    yield text(screen.ABOUT_AUROC, "dim")


def _levels(view: PanelView) -> Iterator[RenderableType]:
    rows = [
        [text(level.slice["agreement"]), text(cells.cell(level, SHARE).text)]
        for level in view.all_of("share", "agreement")
    ]
    if rows:
        yield table(["Mates that agree", "Answers"], rows, numeric=[1])


def _difficulty(view: PanelView) -> Iterator[RenderableType]:
    rows = []
    for fifth in view.result.fifths:
        within = {"difficulty": str(fifth.number)}
        rows.append([text(fifth_name(fifth))])
        for variant in ("a_mate_agrees", "no_mate_agrees"):
            found = view.get("accuracy", None, variant, slice_=within)
            count = text(f" of {found.n:,}", "dim") if found else ""
            rows[-1].append(
                figure(found, interval=False) + count if found and found.n else text("–")
            )
        rows[-1].append(text(cells.cell(view.get("lift", slice_=within), LIFT).text))
    if rows:
        headers = ["Difficulty", "Right if a mate agrees", "If none does", "Lift"]
        yield table(headers, rows, numeric=[1, 2, 3])


def _correlation(view: PanelView) -> Iterator[str]:
    defined = [(m.value, m) for m in view.all_of("phi", "mate") if m.value is not None]
    if len(defined) == 1:
        yield f"Their errors correlate with φ = {defined[0][0]:.2f}."
    elif defined:
        high, pair = max(defined, key=lambda found: found[0])
        yield (
            f"Errors correlate from φ = {min(value for value, _ in defined):.2f} to {high:.2f}, "
            f"most between {pair.model} and {pair.slice['mate']}."
        )


def _best(view: PanelView, best: BestPanel) -> Iterator[RenderableType]:
    yield text("Best panel: ", "bold") + text(f"{best.lead}, checked by {', '.join(best.mates)}")
    figures = [view.held_out(best, metric) for metric in ("accuracy", "risk_at_80", "aurc")]
    rows = [
        [text(name), text(f"{cost:g}"), *(figure(found[at], interval=False) for found in figures)]
        for at, (name, cost) in enumerate([("Panel", best.cost), ("Best member", best.alone_cost)])
    ]
    headers = [f"On {best.held_out_items:,} held-out items", "Cost", "Accuracy"]
    yield table([*headers, "Error at 80% kept", "AURC"], rows, numeric=range(1, 5))
    yield text(view.advice(best))
