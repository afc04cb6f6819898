"""Certificates on one screen: a line for each of many models, or one model in detail."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import policy_words
from calibrant.report.cells import short_names
from calibrant.report.index import Index
from calibrant.report.policy_words import share
from calibrant.report.terminal import screen
from calibrant.report.terminal.audit import VERDICTS
from calibrant.report.terminal.screen import WIDE, figure, table, text, with_interval
from calibrant.results.certify import POOLED, Certificate, CertifyResult
from calibrant.results.wording import exact_percent, percent
from calibrant.stats.recalibration import METHODS


def certify_summary(result: CertifyResult, width: int) -> Iterator[RenderableType]:
    several = len(result.certificates) > 1
    return screen.spaced(
        [*screen.reading(result), text(f"Labels: {result.labels}.", "dim")],
        _many_models(result, width >= WIDE) if several else _one_model(result),
        screen.notes((f for f in result.findings if f.code not in VERDICTS), name_models=several),
    )


def _many_models(result: CertifyResult, wide: bool) -> Iterator[RenderableType]:
    index, certificates = Index(result), result.certificates
    names = short_names(name for c in certificates for name in (str(c.model), *c.mates))
    columns = {
        "Model": [text(names[str(c.model)]) for c in certificates],
        f"At {exact_percent(result.max_error)} error": [_outcome(c) for c in certificates],
    }
    if any(e.metric == "coverage_without_mates" for e in result.estimates):
        alone = (index.get(c.model, None, "coverage_without_mates") for c in certificates)
        columns["Alone"] = [text(percent(each.value or 0) if each else "–") for each in alone]
        columns["Extra calls"] = [text(str(c.extra_calls)) for c in certificates]
    elif len(result.signals) > 1 or not wide:
        columns["Signals"] = [text(c.signal or "–") for c in certificates]
    if wide and any(c.calibrator for c in certificates):
        columns["ECE, recalibrated"] = [_ece(result, index, c) for c in certificates]
    if wide and any(c.mates for c in certificates):
        columns["Mates"] = [text(", ".join(map(names.__getitem__, c.mates))) for c in certificates]
    kept = percent(policy_words.mean_coverage(result))
    yield text(f"{policy_words.tally(result)}, keeping {kept} of answers on average", "bold")
    numeric = [at for at, title in enumerate(columns) if title in ("Alone", "Extra calls")]
    yield table(list(columns), zip(*columns.values(), strict=True), numeric=numeric)
    yield ""
    yield text(
        "A certificate holds with 95% confidence; --report and --json give each in full.", "dim"
    )
    if "Alone" in columns:
        yield text("Alone: what the model's own signals would keep, with no extra call.", "dim")


def _outcome(certificate: Certificate) -> Text:
    """A threshold is given only where it is plain what it is a threshold of."""
    is_formula = certificate.mates or list(certificate.weights.values()) != [1]
    brief = certificate.code == "gate" and is_formula
    said = f"gate, keep {percent(certificate.coverage)}" if brief else certificate.summary
    return text(said, VERDICTS[certificate.code][1])


def _ece(result: CertifyResult, index: Index, certificate: Certificate) -> Text:
    before = policy_words.before(result, index, certificate)
    after = index.get(certificate.model, certificate.signal, "ece", certificate.calibrator)
    return Text(" → ").join(figure(each, interval=False) for each in (before, after) if each)


def _one_model(result: CertifyResult) -> Iterator[RenderableType]:
    index, (only,) = Index(result), result.certificates
    yield text(f"{only.model or POOLED}: ", "bold") + _outcome(only)
    yield text(policy_words.sentence(result, only))
    if alone := index.get(only.model, None, "coverage_without_mates"):
        yield text(f"With no mates, its own signals would keep {percent(alone.value or 0)}.")
    rows = [
        [text(label), figure(found) if metric == "auroc" else with_interval(share(found))]
        for label, metric in [
            ("Answers kept", "certified_coverage"),
            ("Wrong among those", "accepted_error"),
            ("AUROC of the score", "auroc"),
        ]
        if (found := index.get(only.model, only.signal, metric))
    ]
    if before := policy_words.before(result, index, only):
        rows.append([text(f"ECE of {before.signal} as given"), figure(before)])
    rows += [
        [text(f"ECE, {method}{' (chosen)' * (method == only.calibrator)}"), figure(after)]
        for method in METHODS
        if (after := index.get(only.model, only.signal, "ece", method))
    ]
    if only.items:
        yield ""
        yield table([f"On {only.items:,} items", "[95% interval]"], rows)
