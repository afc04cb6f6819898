"""An audit on one screen: a line for each of many models, or one model in detail."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import cells
from calibrant.report.cells import short_names
from calibrant.report.index import Index
from calibrant.report.terminal.screen import WIDE, figure, notes, reading, table, text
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
_MAX_LINES = 12


def audit_summary(result: AuditResult, width: int) -> Iterator[RenderableType]:
    several = len(result.verdicts) > 1
    yield from reading(result)
    yield ""
    yield from _many_models(result, width) if several else _one_model(result, width)
    differences = list(_differences(result))
    yield from differences
    hidden = {*VERDICTS, *ALTERNATIVES, *(() if differences else _ABOUT_DIFFERENCES)}
    findings = [finding for finding in result.findings if finding.code not in hidden]
    if findings:
        yield ""
        yield from notes(findings, name_models=several)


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


def _many_models(result: AuditResult, width: int) -> Iterator[RenderableType]:
    index, wide = Index(result), width >= WIDE
    better = {f.model: f for f in result.findings if f.code in ALTERNATIVES}
    flags = {check.model for check in result.checks if check.outcome == "flagged"}
    models = [verdict.model for verdict in result.verdicts]
    names = dict(zip(models, models if wide else short_names(models), strict=True))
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
    yield table(headers, rows, numeric=(1, 2, 3) if wide else (1, 2))
    counts = Counter(verdict.code for verdict in result.verdicts)
    tally = [
        text(f"{counts[c]} {word}", style) for c, (word, style) in VERDICTS.items() if counts[c]
    ]
    yield ""
    yield Text(" · ").join(tally) + Text(". ") + checks_line(result.checks)
    yield from _slice_extremes(result)
    yield text(
        "AUROC: 0.5 is chance, 1 separates right from wrong. Brackets: 95% intervals.", "dim"
    )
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
    said = text(verdict.summary if signal == verdict.signal else "", VERDICTS[verdict.code][1])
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
    if auroc is None or auroc.value is None:
        return figure(auroc)
    value, low, high = (f"{x:.2f}".removeprefix("0") for x in (auroc.value, auroc.low, auroc.high))
    return text(value) + text(f" [{low},{high}]", "dim")


def _slice_extremes(result: AuditResult) -> Iterator[Text]:
    by_column: dict[tuple[str, str | None], list[tuple[float, str]]] = {}
    for each in result.estimates:
        if each.slice and (each.metric, each.variant) == ("auroc", "macro") and each.value:
            found = by_column.setdefault((", ".join(each.slice), each.signal), [])
            found.append((each.value, ", ".join(each.slice.values())))
    for (column, signal), found in by_column.items():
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
    yield from _slices(result, verdict.signal)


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
        for name, found in by_slice.items()
    ]
    title = f"Slice, for {signal}" if len(result.signals) > 1 else "Slice"
    yield from _listed([title, "n", "Accuracy", "Overconf.", "AUROC"], rows)


def _differences(result: AuditResult) -> Iterator[RenderableType]:
    """The differences in AUROC between whole models or signals, where they are few."""
    found = [m for m in result.estimates if m.versus and m.metric == "auroc" and not m.slice]
    found = [m for m in found if m.value is not None]
    if len(found) > _MAX_LINES:
        return
    rows = []
    for each in found:
        between_signals = each.versus in result.signals
        side, shared = (each.signal, each.model) if between_signals else (each.model, each.signal)
        varies = len(result.verdicts if between_signals else result.signals) > 1
        name = text(f"{side} − {each.versus}") + text(f" {shared or 'pooled'}" * varies, "dim")
        p = "–" if each.p_holm is None else f"{each.p_holm:.3f}".replace("0.000", "<0.001")
        rows.append([name, text(f"{each.n:,}"), figure(each), text(p)])
    yield from _listed(["Difference", "n", "AUROC", "p (Holm)"], rows)


def _listed(headers: Sequence[str], rows: Sequence[Sequence[Text]]) -> Iterator[RenderableType]:
    if rows:
        yield ""
        yield table(headers, rows[:_MAX_LINES], numeric=range(1, len(headers)))
    if len(rows) > _MAX_LINES:
        yield text(f"… and {len(rows) - _MAX_LINES:,} more in --report, --csv and --json.", "dim")
