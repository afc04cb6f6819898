"""From a run's raw replies to its table and figures. `ask` and `study verify` both do this."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from calibrant.errors import InputError
from calibrant.results.result import Finding, Result
from calibrant.results.run import STUDY_DEVIATION, Analysed, Standing
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.figures import figures_of
from calibrant.runs.ask.record import Derived, Reported, Setup
from calibrant.runs.ask.study import Analysis, PlannedAudit
from calibrant.runs.ask.table import write_table
from calibrant.runs.receipts import Receipts
from calibrant.store.journal import Journal
from calibrant.workflows.standing import standing_finding

NOT_ANALYSED = "not_analysed"


@dataclass(frozen=True)
class Tabulated:
    table: Path
    replies_sha256: str
    findings: list[Finding]
    is_preregistered: bool

    def derived(self, analyses: list[Analysed], findings: list[Finding]) -> Derived:
        reported = (
            Reported(
                name=each.name,
                standing=each.standing,
                figures=figures_of(each.result) if each.result else {},
            )
            for each in analyses
        )
        return Derived(
            replies_sha256=self.replies_sha256,
            findings=(*self.findings, *findings),
            analyses=tuple(reported),
        )


def tabulate(
    setup: Setup, collection: Collection, journal: Journal, table: Path, *, quiet: bool = False
) -> Tabulated:
    receipts = Receipts(journal)
    about_signals = write_table(collection, receipts, table, quiet=quiet)
    frozen, first = setup.frozen, receipts.earliest
    is_late = bool(frozen and first and first < frozen.frozen_at.timestamp())
    findings = [
        *study_findings(setup, collection, is_late=is_late),
        *receipts.findings(),
        *about_signals,
    ]
    return Tabulated(table, receipts.sha256, findings, frozen is not None and not is_late)


def study_findings(
    setup: Setup, collection: Collection, *, is_late: bool = False
) -> Iterator[Finding]:
    if setup.study is None:
        return
    if setup.frozen is None:
        text = "The study is not frozen, so all its analyses are exploratory."
        yield Finding(model=None, code="not_frozen", text=text)
        return
    texts = list(setup.frozen.departures(setup.study, collection.questions, setup.version))
    if is_late:
        texts.append("Some replies are older than the freeze, so no analysis is confirmatory.")
    yield from (Finding(model=None, code=STUDY_DEVIATION, text=text) for text in texts)


def analyse(setup: Setup, tabulated: Tabulated) -> tuple[list[Analysed], list[Finding]]:
    """Every analysis, and a finding for each that failed."""
    analysed, failures = [], []
    for analysis, standing in _agenda(setup, tabulated.is_preregistered):
        module = import_module(f"calibrant.workflows.{analysis.command}")
        command: Callable[..., Result] = getattr(module, analysis.command)
        result = None
        try:
            result = command(tabulated.table, **analysis.options)
        except InputError as error:
            why = str(error).replace(str(tabulated.table), tabulated.table.name)
            text = f"The analysis “{analysis.name}” could not be run: {why}"
            failures.append(Finding(model=None, code=NOT_ANALYSED, text=text))
        if result and standing and setup.study:
            mark = standing_finding(standing, setup.study.title, analysis.name)
            result = _with_finding(result, mark)
        analysed.append(
            Analysed(name=analysis.name, command=analysis.command, standing=standing, result=result)
        )
    return analysed, failures


def _agenda(setup: Setup, is_preregistered: bool) -> Iterator[tuple[Analysis, Standing | None]]:
    """What was frozen is run even if the file has dropped it, and a run always has an audit."""
    planned = setup.frozen.study.analyses if setup.frozen else ()
    names = {each.name for each in planned}
    added = [
        each.model_copy(update={"name": f"{each.name} (changed)"}) if each.name in names else each
        for each in (setup.study.analyses if setup.study else ())
        if each not in planned
    ]
    if all(each.command != "audit" for each in (*planned, *added)):
        added.append(PlannedAudit(name="Audit", command="audit", seed=setup.design.seed))
    for each in planned:
        yield each, "confirmatory" if is_preregistered else "exploratory"
    for each in added:
        yield each, "exploratory" if setup.study else None


def _with_finding(result: Result, finding: Finding) -> Result:
    marked = copy(result)  # `replace` would drop what is not a field, such as a policy
    object.__setattr__(marked, "findings", [finding, *result.findings])
    return marked
