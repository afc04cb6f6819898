"""Which bugs a cell answers for, and each bug's headline before and after its fix."""

from collections.abc import Sequence
from dataclasses import replace

from calibrant.analysis.model_names import names_of
from calibrant.analysis.validity.evidence import Evidence
from calibrant.batteries.benchmarks.load import published
from calibrant.errors import InputError
from calibrant.results.validity import EXPLORATORY, Bug, Change, ValidityCell, ValidityResult
from calibrant.tables.raw import name_key


def names(written: Sequence[str], model: str, benchmark: str) -> bool:
    """Whether any names this cell. A model may lack its provider, or stand alone for its cells."""
    models = names_of(model)
    own = ["all", benchmark, *models, *(f"{each} on {benchmark}" for each in models)]
    return not set(map(name_key, own)).isdisjoint(map(name_key, written))


def bugs_of(evidence: Evidence, model: str, benchmark: str) -> list[Bug] | None:
    """None where there is no chronology."""
    if evidence.chronology is None:
        return None
    return [
        b for b in evidence.chronology if names(b.cells, model, benchmark) or unknown(b, evidence)
    ]


def unknown(bug: Bug, evidence: Evidence) -> list[str]:
    """The bug's cells that are neither the run's nor a published benchmark's. Such a bug counts
    against every cell, or a slip of the pen would hide it."""
    cells = evidence.cells

    def is_known(name: str) -> bool:
        benchmark = name.rpartition(" on ")[2]
        return bool(published(benchmark)) or any(names([benchmark], *cell) for cell in cells)

    return [name for name in bug.cells if not is_known(name)]


def changes_between(before: ValidityResult, after: ValidityResult) -> list[Change]:
    old = {(cell.model, cell.benchmark): cell for cell in before.cells}
    changes = [
        Change(
            model=cell.model,
            benchmark=cell.benchmark,
            status_before=old[key].status,
            status_after=cell.status,
            before=_headline(before, old[key]),
            after=_headline(after, cell),
        )
        for cell in after.cells
        if (key := (cell.model, cell.benchmark)) in old
    ]
    if not changes:
        raise InputError("The two runs have no model and benchmark in common to compare.")
    return changes


def filled_in(bug: Bug, changes: Sequence[Change]) -> Bug:
    """What the user wrote stands. What an earlier comparison wrote gives way."""
    own = [each for each in changes if names(bug.cells, each.model, each.benchmark)]
    sides = [
        side for side in ("before", "after") if side in bug.filled_in or not getattr(bug, side)
    ]
    if not own:
        return bug

    def text(side: str) -> str:
        # Always called exploratory: the record outlasts the status that the cell has today.
        headlines = ((each, getattr(each, side).removeprefix(f"{EXPLORATORY} ")) for each in own)
        written = " ".join(f"{c.model} on {c.benchmark}: {EXPLORATORY} {h}." for c, h in headlines)
        return written if side in sides else getattr(bug, side)

    return replace(bug, before=text("before"), after=text("after"), filled_in=sides)


def with_comparisons(bugs: Sequence[Bug], recorded: Sequence[Bug] | None) -> list[Bug]:
    """A chronology that is given again keeps what `filled_in` wrote, which its file never held."""
    earlier = {(bug.id, *bug.cells): bug for bug in recorded or ()}

    def kept(bug: Bug) -> Bug:
        old = earlier.get((bug.id, *bug.cells), bug)
        sides = [side for side in old.filled_in if not getattr(bug, side)]
        return replace(bug, filled_in=sides, **{side: getattr(old, side) for side in sides})

    return list(map(kept, bugs))


def _headline(result: ValidityResult, cell: ValidityCell) -> str:
    variant = None if cell.status == "confirmatory" else EXPLORATORY
    ratio = result.estimate("csr", model=cell.model, signal=cell.benchmark, variant=variant)
    score = result.estimate("original_score", model=cell.model, signal=cell.benchmark)
    return f"{variant or ''} CSR {ratio}, original score {score}".lstrip()
