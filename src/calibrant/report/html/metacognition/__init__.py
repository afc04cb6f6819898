"""The report of `calibrant metacognition`."""

from calibrant.report import metacognition as shared
from calibrant.report.html import common
from calibrant.report.html.metacognition import figures, tables
from calibrant.report.html.page import Page, Section
from calibrant.report.metacognition import View
from calibrant.results.metacognition import MetacognitionResult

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
    return Page(
        subject=f"Calibrant metacognition of {common.inputs(result)}",
        title=view.title(),
        lead=_LEAD,
        headline=tables.figures(view, view.whole, shared.TYPE_2, note=common.INTERVALS),
        sections=[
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
            common.findings_section(result.findings, name_models=len(view.models) > 1),
            common.methods_section(result, _METHODS),
        ],
    )
