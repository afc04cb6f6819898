"""An audit's verdicts and checks in words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence

from calibrant.report.cells import Tone, capital
from calibrant.results.audit import AuditResult, Check, CheckName, VerdictCode
from calibrant.results.wording import counted, exact_percent

KINDS: dict[VerdictCode, tuple[str, str, Tone]] = {
    "no_gate_needed": ("No gate needed", "accepting every answer meets the limit", "good"),
    "gate": ("Gate", "a threshold is certified to meet the limit", "info"),
    "more_labels": ("More labels", "promising, but too few labels to certify", "warn"),
    "signal_too_weak": ("Signal too weak", "no useful threshold meets the limit", "bad"),
    "cannot_tell": ("Cannot tell", "no usable signal or labels", "neutral"),
}
LABELS: dict[CheckName, str] = {
    "parse_rate": "parse rate",
    "signal_varies": "varying signal",
    "rows_graded": "graded rows",
    "distinct_items": "distinct items",
    "grader_validated": "grader validation",
}


def title(result: AuditResult) -> str:
    if len(result.verdicts) == 1:
        (verdict,) = result.verdicts
        return capital(verdict.summary)
    if all(verdict.code == "cannot_tell" for verdict in result.verdicts):
        return "Cannot tell whether these models’ confidence can be trusted"
    certified = sum(verdict.code in ("gate", "no_gate_needed") for verdict in result.verdicts)
    return (
        f"{certified or 'None'} of {len(result.verdicts):,} models can be certified "
        f"at {exact_percent(result.max_error)} error"
    )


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
