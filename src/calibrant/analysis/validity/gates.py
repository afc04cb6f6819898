"""The six gates, and the status that they give a cell. Each judges figures that it is handed."""

from collections.abc import Sequence

from calibrant.results.validity import (
    FAMILIES,
    GATES,
    ORIGINAL,
    SCORER,
    Archetype,
    Bug,
    EditCount,
    GateCheck,
    Status,
)
from calibrant.results.wording import counted, percent
from calibrant.stats.estimate import Estimate

MOST_UNCHANGED = 0.2
LEAST_PARSED = 0.95
LEAST_SURFACE_CHANGE = 0.02
LEAST_ITEMS = 30
_ROUNDING = 1e-12


def judged(gate: str, passes: bool, detail: str) -> GateCheck:
    return GateCheck(gate=gate, outcome="passed" if passes else "failed", detail=detail)


def not_shown(gate: str, detail: str) -> GateCheck:
    return GateCheck(gate=gate, outcome="not_shown", detail=detail)


def edits_reach_scorer(edits: Sequence[EditCount], unrecorded: int) -> GateCheck:
    """`edits` begin with the originals. Each is judged apart, since one can fail alone."""
    used = [each for each in edits if each.applied]
    if unrecorded or not used:
        rows = counted(unrecorded, "row")
        return not_shown("G1", f"The scorer's input is not recorded for {rows}.")
    idle = max(used, key=lambda each: each.unchanged / each.applied)
    unread = max(used, key=lambda each: each.unscored / each.applied)
    unchanged, parsed = idle.unchanged / idle.applied, 1 - unread.unscored / unread.applied
    where = "the originals" if unread.edit == ORIGINAL else unread.edit
    first = f"{idle.edit} leaves {percent(unchanged, 1)} of inputs unchanged (must be under 20%)"
    second = f"the parse rate is {percent(parsed, 1)} on {where} (needs 95%)"
    detail = (
        f"{first if idle.unchanged else 'Every edit changes the input'}; "
        f"{second if unread.unscored else 'every output is scored'}."
    )
    return judged("G1", unchanged < MOST_UNCHANGED and parsed + _ROUNDING >= LEAST_PARSED, detail)


def above_baseline(accuracy: float, standard_error: float, baseline: float) -> GateCheck:
    needed = baseline + 2 * standard_error
    detail = (
        f"The originals score {percent(accuracy, 1)}; the baseline of {percent(baseline, 1)} "
        f"plus 2 SE is {percent(needed, 1)}."
    )
    return judged("G2", accuracy + _ROUNDING >= needed and accuracy > baseline, detail)


def real_denominator(format_: float | None, semantic: float | None) -> GateCheck:
    if format_ is None or semantic is None:
        return not_shown("G3", "Format and semantic edits do not both have scored pairs.")
    larger = max(format_, semantic)
    detail = f"The larger surface change is {larger:.4f} (needs {LEAST_SURFACE_CHANGE})."
    return judged("G3", larger + _ROUNDING >= LEAST_SURFACE_CHANGE, detail)


def paired_interval(unpaired: int, items: Sequence[int]) -> GateCheck:
    """`items` counts, for each family, the independent items that have a scored pair."""
    if unpaired:
        return judged("G4", False, f"No original has the item id of {counted(unpaired, 'edit')}.")
    fewest, family = min(zip(items, FAMILIES, strict=True))
    detail = (
        f"Items are resampled with all their edits; {family} edits have the fewest, "
        f"{fewest:,} (needs {LEAST_ITEMS})."
    )
    return judged("G4", fewest >= LEAST_ITEMS, detail)


def archetype_declared(archetype: Archetype | None) -> GateCheck:
    if archetype is None:
        return not_shown("G5", "No archetype is declared: diagnostic, invariance or mixed.")
    return judged("G5", True, f"Declared {archetype}.")


def repairs_tested(bugs: Sequence[Bug] | None) -> GateCheck:
    """`bugs` are those that affect the cell; None where there is no chronology."""
    if bugs is None:
        return not_shown("G6", "No chronology of bugs is recorded (--chronology).")
    if faults := [f"{bug.id} {fault}" for bug in bugs if (fault := fault_of(bug))]:
        return judged("G6", False, f"{'; '.join(faults)}.")
    if repairs := sum(bug.status == "fixed" for bug in bugs):
        detail = (
            f"{counted(repairs, 'repair')}, each with an inspection and a test that exists. No "
            "test was run: that each fails on its bug is the auditor's word."
        )
        return judged("G6", True, detail)
    return judged("G6", True, "By the auditor's word, this cell needed no repair.")


def fault_of(bug: Bug) -> str | None:
    faults = {
        "is not auditable without its symptom": not bug.symptom,
        "is not auditable without its before and after (--before)": not (bug.before and bug.after),
        "is not fixed": bug.status == "disclosed but unfixed",
    }
    if bug.status == "fixed":
        faults |= {
            "does not say what the fix was": not bug.fix,
            "has no inspection": not bug.inspection,
            "has no regression test": not bug.regression_test,
            "names a test that was not found from the chronology's folder": not bug.test_exists,
        }
    return next((fault for fault, is_so in faults.items() if is_so), None)


def status_of(
    checks: Sequence[GateCheck], archetype: Archetype | None, csr: Estimate
) -> tuple[Status, str]:
    """The first match wins. With it comes the reason, in a few words."""
    unmet = {check.gate for check in checks if not check.holds}

    def among(*gates: str) -> str:
        return " and ".join(f"{g} (“{GATES[g]}”)" for g in gates if g in unmet)

    if gates := among("G1"):
        return "ineligible_F1", f"it does not meet {gates}"
    if gates := among("G2", "G3", "G4"):
        return "failed_G2_G4", f"it does not meet {gates}"
    if SCORER in unmet:
        return "scorer_unvalidated", "no labelled sample validates the scorer"
    if archetype == "invariance":
        return "ineligible_F5", "CSR rewards change, and an invariance benchmark wants none"
    if gates := among("G5", "G6"):
        return "exploratory", f"it does not meet {gates}"
    if csr.low is None or csr.high is None or csr.low <= 1 <= csr.high:
        return "inconclusive", "the interval spans 1"
    side = "above" if csr.low > 1 else "below"
    return "confirmatory", f"every gate passes, and the interval lies {side} 1"
