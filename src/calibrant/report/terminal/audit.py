"""An audit on one screen: a line for each of many models, or one model in detail."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import cells
from calibrant.report.audit import title
from calibrant.report.index import Index
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import MAX_LINES, WIDE, figure, table, text
from calibrant.report.terminal.soundness import check_lines, checks_line
from calibrant.results.audit import AuditResult, Verdict, VerdictCode
from calibrant.results.certify import ALTERNATIVES, CERTIFY_IT
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.results.wording import exact_percent

VERDICTS: dict[VerdictCode, tuple[str, str]] = {
    "no_gate_needed": ("no gate needed", "green"),
    "gate": ("gate", "cyan"),
    "more_labels": ("more labels", "yellow"),
    "signal_too_weak": ("signal too weak", "red"),
    "cannot_tell": ("cannot tell", "magenta"),
}
_HEADLINE = ("accuracy", "overconfidence", "auroc")
_DETAIL = (
    ("accuracy", None, "Accuracy"),
    ("accuracy", "all_labelled", "  with unscored rows"),
    ("mean_confidence", None, "Mean confidence"),
    ("overconfidence", None, "Overconfidence"),
    ("ece", None, "ECE"),
    ("ece", "if_calibrated", "  by chance, if calibrated"),
    ("brier", None, "Brier score"),
    ("confident_error", None, "Wrong at confidence ≥ 80%"),
    ("auroc", None, "AUROC"),
    ("auroc", "without_refusals", "  without refusals"),
    ("auroc", "missing_ranked_last", "  with missing ranked last"),
    ("meta_i", None, "meta-I₂ᵣ"),
    ("aurc", None, "AURC"),
)
_ABOUT_DIFFERENCES = ("unmatched_items", "no_shared_items")


def audit_summary(result: AuditResult, width: int) -> Iterator[RenderableType]:
    several = len(result.verdicts) > 1
    names = screen.model_names((verdict.model for verdict in result.verdicts), width)
    differences = list(_differences(result, names))
    hidden = {*VERDICTS, *ALTERNATIVES, *(() if differences else _ABOUT_DIFFERENCES)}
    return screen.spaced(
        screen.reading(result),
        _many_models(result, names, width) if several else _one_model(result, width),
        () if several else _slices(result, result.verdicts[0].signal),
        differences,
        screen.notes((f for f in result.findings if f.code not in hidden), name_models=several),
    )


def _signals(result: AuditResult, index: Index, model: str) -> Sequence[str | None]:
    """With no signal, accuracy is still reported, under the signal None."""
    return [signal for signal in result.signals if index.get(model, signal, "accuracy")] or [None]


def _separates(auroc: Measurement | None) -> str:
    """In a word, judged on the cautious end of the interval."""
    if auroc is None or auroc.low is None or auroc.high is None:
        return "–"
    if auroc.low <= 0.5:
        return "inverted" if auroc.high < 0.5 else "no" if auroc.high < 0.6 else "unclear"
    return "weakly" if auroc.low < 0.65 else "fairly" if auroc.low < 0.8 else "well"


def _many_models(
    result: AuditResult, names: Mapping[str, str], width: int
) -> Iterator[RenderableType]:
    index, wide = Index(result), width >= WIDE
    better = {f.model: f for f in result.findings if f.code in ALTERNATIVES}
    flags = {check.model for check in result.checks if check.outcome == "flagged"}
    rows = [
        [
            text(names[verdict.model])
            + text(f" {signal}" if signal and len(result.signals) > 1 else "", "dim"),
            *_model_row(index, verdict, signal, wide, better.get(verdict.model), flags),
        ]
        for verdict in result.verdicts
        for signal in _signals(result, index, verdict.model)
    ]
    headers = ["Model", "Overconf.", "AUROC", f"At {exact_percent(result.max_error)} error"]
    if wide:
        headers[1:3] = ["Accuracy", "Overconfidence", "AUROC", "Separates"]
    yield from screen.heading(title(result))
    yield table(headers, rows, numeric=(1, 2, 3) if wide else (1, 2))
    counts = Counter(verdict.code for verdict in result.verdicts)
    tally = [
        text(f"{word} for {counts[c]:,}", style)
        for c, (word, style) in VERDICTS.items()
        if counts[c]
    ]
    yield text("Verdicts: ") + Text(" · ").join(tally) + Text(". ") + checks_line(result.checks)
    yield from _slice_extremes(result)
    yield text(screen.ABOUT_AUROC, "dim")
    if counts["gate"]:
        limit = exact_percent(result.max_error)
        yield text(
            f"Gates are on 0–1 for confidence, and keep at most {limit} wrong (95% sure).",
            "dim",
        )
    if better:
        (model, first), *others = better.items()
        more = f" {len(others):,} more like this in --report and --json." * bool(others)
        yield from _alternative(first, width, f"{names[str(model)]}: ", more)


def _alternative(finding: Finding, width: int, before: str = "", after: str = "") -> Iterator[Text]:
    """The command stands on lines of its own, continued so that it can be pasted."""
    said, _, command = finding.text.partition(CERTIFY_IT)
    yield text(f"{before}{said}{after}")
    if not command.startswith("calibrant certify"):
        yield text(f"  {command}", "bold")
        return
    line = " "
    for word in map(shlex.quote, shlex.split(command)):
        if len(line) + len(word) + 3 > width:
            yield text(f"{line} \\", "bold")
            line = " "
        line += f" {word}"
    yield text(line, "bold")


def _model_row(
    index: Index,
    verdict: Verdict,
    signal: str | None,
    wide: bool,
    better: Finding | None,
    flagged: Collection[str],
) -> list[Text]:
    accuracy, overconfidence, auroc = (index.get(verdict.model, signal, m) for m in _HEADLINE)
    summary = verdict.summary if wide else verdict.summary.replace("about ", "~")
    said = text(summary if signal == verdict.signal else "", VERDICTS[verdict.code][1])
    if said and verdict.model in flagged:
        said += text(" !", "yellow")
    if not wide:
        gap = text(cells.cell(overconfidence).text.removesuffix(" pts"))
        return [gap, _brief_auroc(auroc), said]
    if better and said:
        said += text(f"; try {ALTERNATIVES[better.code]}", "default")
    figures = [figure(accuracy, interval=False), figure(overconfidence), figure(auroc)]
    return [*figures, text(_separates(auroc)), said]


def _brief_auroc(auroc: Measurement | None) -> Text:
    if auroc is None or None in (auroc.value, auroc.low, auroc.high):
        return figure(auroc)
    value, low, high = (f"{x:.2f}".removeprefix("0") for x in (auroc.value, auroc.low, auroc.high))
    return text(value) + text(f" [{low},{high}]", "dim")


def _slice_extremes(result: AuditResult) -> Iterator[Text]:
    by_column: dict[tuple[str, str | None], list[tuple[float, str]]] = {}
    for each in result.estimates:
        is_mean = (each.metric, each.variant, each.versus) == ("auroc", "macro", None)
        if each.slice and is_mean and each.value is not None:
            found = by_column.setdefault((", ".join(each.slice), each.signal), [])
            found.append((each.value, ", ".join(each.slice.values())))
    for (column, signal), found in by_column.items():
        if len(found) == 1:
            continue
        (low, worst), (high, best) = min(found), max(found)
        of = f" of {signal}" if len(result.signals) > 1 else ""
        yield text(f"By {column}, mean AUROC{of}: {low:.2f} in {worst} to {high:.2f} in {best}.")


def _one_model(result: AuditResult, width: int) -> Iterator[RenderableType]:
    index = Index(result)
    (verdict,) = result.verdicts
    style = f"bold {VERDICTS[verdict.code][1]}"
    yield text(f"{verdict.model}: ", "bold") + text(verdict.summary, style)
    yield from (text(finding.text) for finding in result.findings if finding.code == verdict.code)
    for finding in result.findings:
        if finding.code in ALTERNATIVES:
            yield from _alternative(finding, width)
    yield from check_lines(result.checks)
    yield ""
    signals = _signals(result, index, verdict.model)
    rows = [
        [text(label), *map(figure, found)]
        for metric, variant, label in _DETAIL
        if any(found := [index.get(verdict.model, s, metric, variant) for s in signals])
    ]
    if result.signals:
        words = (text(_separates(index.get(verdict.model, s, "auroc"))) for s in signals)
        rows.append([text("Separates right from wrong"), *words])
    yield table(["[95% interval]", *(signal or "" for signal in signals)], rows)


def _slices(result: AuditResult, signal: str | None) -> Iterator[RenderableType]:
    by_slice: dict[str, dict[str, Measurement]] = {}
    for each in result.estimates:
        if each.slice and each.signal == signal and not (each.variant or each.versus):
            by_slice.setdefault(slice_name(each.slice), {})[each.metric] = each
    rows = [
        [
            text(name),
            text(f"{found['accuracy'].n:,}"),
            *(figure(found.get(metric), interval=metric == "auroc") for metric in _HEADLINE),
        ]
        for name, found in islice(by_slice.items(), MAX_LINES)
    ]
    if rows:
        first = f"Slice, for {signal}" if len(result.signals) > 1 else "Slice"
        yield table([first, "n", "Accuracy", "Overconf.", "AUROC"], rows, numeric=range(1, 5))
        yield from screen.left_out(MAX_LINES, len(by_slice))


def _differences(result: AuditResult, names: Mapping[str, str]) -> Iterator[RenderableType]:
    """The differences in AUROC between whole models or signals."""
    pairs = []
    for each in result.estimates:
        if not each.versus or each.metric != "auroc" or each.slice or each.value is None:
            continue
        model, signal = names.get(each.model or "", "pooled"), each.signal or ""
        if each.versus in result.signals:
            side = Text() + text(f"{model}: " * (len(names) > 1), "dim") + text(signal)
            pairs.append((side, each.versus, each))
        else:
            side = Text() + text(f"{signal}: " * (len(result.signals) > 1), "dim") + text(model)
            pairs.append((side, names.get(each.versus, each.versus), each))
    return screen.differences("AUROC", pairs)
