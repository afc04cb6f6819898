"""An audit's checks in words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence

from calibrant.results.audit import Check, CheckName
from calibrant.results.wording import counted

LABELS: dict[CheckName, str] = {
    "parse_rate": "parse rate",
    "signal_varies": "varying signal",
    "rows_graded": "graded rows",
    "distinct_items": "distinct items",
    "grader_validated": "grader validation",
}


def overall(checks: Sequence[Check]) -> str:
    """Over several models: what was flagged, what could not be checked, and that the rest pass."""
    flagged = Counter(check.name for check in checks if check.outcome == "flagged")
    unchecked = dict.fromkeys(check.name for check in checks if check.outcome == "unchecked")
    said = [f"{LABELS[name]} flagged for {counted(n, 'model')}" for name, n in flagged.items()]
    if unchecked:
        said.append(f"{' and '.join(LABELS[name] for name in unchecked)} unchecked")
    if any(check.outcome == "passed" for check in checks):
        said.append("the rest pass" if said else "all pass")
    return "; ".join(said)
