"""The report of `calibrant metacognition`."""

from calibrant.report import metacognition as shared
from calibrant.report.html import common
from calibrant.report.html.blocks import Prose
from calibrant.report.html.metacognition import figures, tables
from calibrant.report.html.page import Page, Section
from calibrant.report.metacognition import View
from calibrant.results.metacognition import MetacognitionResult
from calibrant.results.wording import percent

_LEAD = (
    "meta-I₂ᵣ is the share of the doubt about whether an answer is right that its confidence "
    "removes, less what chance would give: 0 for a useless signal, 1 for a perfect one. It ignores "
    "overconfidence, and asks only whether confidence tells right answers from wrong."
)
_METHODS = (
    "The figures follow Cacioli (2026, arXiv 2603.25112). The signal is cut into eight bins at its "
    "quantiles, and tied edges are merged. Slices share the bins of their model and data set, "
    "fixed at temperature 1.0, or the nearest. meta-d′ is Maniscalco and Lau’s "
    "maximum-likelihood fit with equal variances. Intervals are 95%, from a Bayesian bootstrap "
    "that resamples whole items and holds the bins fixed; that of meta-I₂ᵣ inverts a noncentral χ²."
)


def metacognition_page(result: MetacognitionResult) -> Page:
    view = View(result)
    names = [source.path.name if source.path else source.name for source in result.sources]
    inputs = ", ".join(names) if len(names) <= 3 else f"{len(names)} inputs"
    several = len(view.models) > 1
    return Page(
        subject=f"Calibrant metacognition of {inputs}",
        title=_title(view),
        lead=_LEAD,
        headline=[tables.figures(view, view.whole, shared.TYPE_2)],
        sections=[
            Section("Findings", common.findings("Findings", result.findings, name_models=several)),
            Section("Accuracy by confidence", figures.accuracy_by_bin(view)),
            Section("Telling right from wrong", figures.z_roc(view)),
            Section(shared.fit_title(view.whole), tables.fits(view)),
            *(
                Section(
                    f"By {' × '.join(columns)}",
                    [*figures.slices(view, profiles, at), *tables.slices(view, profiles)],
                )
                for at, (columns, profiles) in enumerate(view.slicings.items(), 1)
            ),
            Section("Model against model", tables.differences(view)),
            Section(
                "Methods",
                [Prose(_METHODS), common.row_counts(result.rows), *common.provenance(result)],
            ),
        ],
    )


def _title(view: View) -> str:
    found = [view.get(profile, "meta_i") for profile in view.whole]
    values = sorted((m.value for m in found if m and m.value is not None), reverse=True)
    shares = [percent(max(value, 0)) for value in values]
    if not shares:
        return "There is too little to measure what confidence knows"
    amount = shares[0] if shares[0] == shares[-1] else f"{shares[-1]} to {shares[0]}"
    return f"Confidence removes {amount} of the doubt about being right"
