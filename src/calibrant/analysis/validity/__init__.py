"""A table of scores in; each cell's gates, status and figures out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from calibrant.analysis.validity.cell import RESAMPLES, judge_cell
from calibrant.analysis.validity.evidence import Evidence
from calibrant.analysis.validity.pairs import paired
from calibrant.errors import InputError
from calibrant.results.result import Finding, Measurement, RowCounts, slice_name
from calibrant.results.validity import Bug, Change, ValidityCell, ValidityResult
from calibrant.results.wording import percent


def judge(evidence: Evidence) -> ValidityResult:
    rows = paired(evidence.scores)
    cells, estimates = [], []
    findings: list[Finding] = []
    for part in rows.partition_by("benchmark", "model"):
        cell, found = judge_cell(part, evidence)
        cells.append(cell)
        estimates += found
        findings += _findings(cell, found)
        if cut := int(part["cut_short"].sum()):
            text = (
                f"{cell.benchmark}: {cut:,} of the replies that count as answers were cut off "
                "where a refusal could still have come. Raise --reply-tokens."
            )
            findings.append(Finding(model=cell.model, code="replies_cut_short", text=text))
    for bug in evidence.chronology or ():
        if not any(bug.affects(cell.model, cell.benchmark) for cell in cells):
            text = f"Bug {bug.id} names no cell of this run ({', '.join(bug.cells)})."
            findings.append(Finding(model=None, code="bug_names_no_cell", text=text))
    excluded = dict(rows["excluded"].drop_nulls().value_counts().sort("excluded").rows())
    return ValidityResult(
        rows=RowCounts(
            read=rows.height, used=rows.height - sum(excluded.values()), excluded=excluded
        ),
        estimates=estimates,
        findings=findings,
        sources=evidence.sources,
        seed=evidence.seed,
        resamples=RESAMPLES,
        cells=cells,
        chronology=evidence.chronology,
    )


def changes_between(before: ValidityResult, after: ValidityResult) -> list[Change]:
    old, new = _headlines(before), _headlines(after)
    changes = [
        Change(model=model, benchmark=benchmark, before=old[model, benchmark], after=headline)
        for (model, benchmark), headline in new.items()
        if (model, benchmark) in old
    ]
    if not changes:
        raise InputError("The two runs have no model and benchmark in common to compare.")
    return changes


def filled_in(bug: Bug, changes: Sequence[Change]) -> Bug:
    """What the user wrote stands."""
    own = [each for each in changes if bug.affects(each.model, each.benchmark)]
    before = " ".join(f"{each.model} on {each.benchmark}: {each.before}." for each in own)
    after = " ".join(f"{each.model} on {each.benchmark}: {each.after}." for each in own)
    return replace(bug, before=bug.before or before, after=bug.after or after)


def _headlines(result: ValidityResult) -> dict[tuple[str, str], str]:
    """Always called exploratory: a chronology is written before its cells are judged."""
    whole = [each for each in result.estimates if not each.slice]
    ratios = {(each.model, each.signal): each for each in whole if each.metric == "csr"}
    scores = {(each.model, each.signal): each for each in whole if each.metric == "original_score"}
    return {
        key: f"exploratory CSR {ratios[key]}, original score {scores[key]}"
        for key in ((cell.model, cell.benchmark) for cell in result.cells)
    }


def _findings(cell: ValidityCell, found: Sequence[Measurement]) -> Iterator[Finding]:
    def finding(code: str, text: str) -> Finding:
        return Finding(model=cell.model, code=code, text=f"{cell.benchmark}: {text}")

    verdict = "is withheld" if cell.selective is None else "stands"
    yield finding(cell.status, f"CSR {verdict}: {cell.reason}.")
    if len(cell.served) > 1:
        yield finding("several_versions", f"the answers came from {' and '.join(cell.served)}.")
    effect = next(each for each in found if each.metric == "effect_attribute")
    if cell.selective and cell.archetype == "diagnostic" and (effect.high or 0) >= 0:
        text = "flips move the score, but not clearly the way that they should. CSR is unsigned."
        yield finding("direction_unclear", text)
    baselines = {slice_name(m.slice): m.value for m in found if m.metric == "baseline"}
    for each in found:
        where = slice_name(each.slice)
        is_score = each.metric == "original_score" and each.high is not None
        if is_score and where and (each.high or 0) < (baselines.get(where) or 0):
            score = percent(each.value or 0, 1)
            yield finding(
                "slice_below_baseline", f"with {where} it scores {score}, below the baseline."
            )
