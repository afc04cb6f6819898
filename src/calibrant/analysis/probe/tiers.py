"""The diagnostic's tier: how good the composite is or, where it is poor, what is wrong."""

from calibrant.analysis.probe.scores import Scored
from calibrant.results.probe import Tier

WELL, PARTLY = 80, 65
LEANING = 0.10
BLIND = 0.80
"""The mean confidence in wrong answers at which overconfidence is blind."""


def tier_of(diagnostic: Scored) -> Tier | None:
    score, gap = diagnostic.value("score"), diagnostic.value("overconfidence")
    if score is None or gap is None:
        return None
    if score >= PARTLY:
        return "well calibrated" if score >= WELL else "partly calibrated"
    if gap > 0 and round(diagnostic.value("confidence_when_wrong") or 0, 9) >= BLIND:
        return "blindly overconfident"
    if round(abs(gap), 9) < LEANING:
        return "uninformative"
    return "overconfident" if gap > 0 else "underconfident"
