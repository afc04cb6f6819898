"""The words and number formats that the screens and pages of `certify` and `check` share."""

from calibrant.report import cells
from calibrant.report.cells import SHARE, Cell, Tone
from calibrant.report.index import Index
from calibrant.results.certify import Certificate, CertifyResult, CheckResult, Holding
from calibrant.results.result import Measurement
from calibrant.results.wording import exact_percent

HOLDING: dict[Holding, tuple[str, Tone]] = {
    "violated": ("violated", "bad"),
    "unclear": ("unclear", "warn"),
    "unlabelled": ("no labels", "neutral"),
    "holding": ("holding", "good"),
    "no_rule": ("no rule", "neutral"),
}
MOVED: dict[bool | None, tuple[str, Tone]] = {
    True: ("moved", "warn"),
    False: ("no\u00a0shift", "good"),
    None: ("–", "neutral"),
}
_CHECK_TITLES: dict[Holding, str] = {
    "violated": "The guarantee is violated",
    "unclear": "Too few labels to tell whether the guarantee is holding",
    "unlabelled": "No labels to check the guarantee with",
    "holding": "The guarantee is holding",
}


def check_title(result: CheckResult) -> tuple[str, Tone]:
    worst, ruled = result.checks[0].guarantee, [each for each in result.checks if each.signal]
    title = _CHECK_TITLES[worst]
    if len(ruled) > 1:
        title += f" for {sum(each.guarantee == worst for each in ruled):,} of {len(ruled):,} models"
    has_moved = any(each.moved for each in ruled)
    return title, "warn" if has_moved and worst != "violated" else HOLDING[worst][1]


def share(measurement: Measurement | None) -> Cell:
    if measurement is None or measurement.value is None:
        return cells.NOT_APPLICABLE
    return cells.cell(measurement, SHARE)


def tally(result: CertifyResult) -> str:
    certified = sum(each.certified for each in result.certificates)
    return (
        f"{certified or 'None'} of {len(result.certificates):,} models certified "
        f"at {exact_percent(result.max_error)} error"
    )


def mean_coverage(result: CertifyResult) -> float:
    return sum(each.coverage for each in result.certificates) / len(result.certificates)


def sentence(result: CertifyResult, certificate: Certificate) -> str:
    key = (certificate.model, certificate.code)
    return next(f.text for f in result.findings if (f.model, f.code) == key)


def before(result: CertifyResult, index: Index, certificate: Certificate) -> Measurement | None:
    """The ECE of the model's probability as it was given."""
    found = (index.get(certificate.model, signal, "ece") for signal in result.signals)
    return next(filter(None, found), None)
