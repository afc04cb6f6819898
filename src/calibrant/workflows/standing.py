"""What any analysis of a run's folder should say about the run, and about its own standing."""

from collections.abc import Iterator
from pathlib import Path

from calibrant.errors import InputError
from calibrant.results.result import Finding, Result
from calibrant.results.run import RECORD, Standing
from calibrant.runs.ask.figures import differing, figures_of
from calibrant.tables.folders import RUN_ANSWERS


def run_findings(result: Result) -> Iterator[Finding]:
    for source in result.sources:
        path = source.path
        if path and path.name == RUN_ANSWERS and path.with_name(RECORD).is_file():
            yield from _about(result, path.parent)


def standing_finding(standing: Standing, title: str, name: str) -> Finding:
    text = {
        "confirmatory": f"Confirmatory: the frozen study “{title}” planned these figures, as"
        f" “{name}”.",
        "exploratory": "Exploratory: these figures were not planned and frozen before the data of"
        f" the study “{title}” was collected.",
    }
    return Finding(model=None, code=standing, text=text[standing])


def _about(result: Result, folder: Path) -> Iterator[Finding]:
    """An analysis is the planned one if it gives the planned one's figures from the same table."""
    from calibrant.runs.ask.record import Record  # pydantic is slow to import

    try:
        record = Record.load(folder)
    except InputError as error:
        yield Finding(model=None, code="run_changed", text=str(error))
        return
    if record.derived is None:
        return
    yield from record.derived.findings
    hashes = {source.sha256 for source in result.sources}
    is_whole = record.files.get(RUN_ANSWERS) in hashes and record.seal == record.true_seal
    if not is_whole:
        text = f"{RUN_ANSWERS} or {RECORD} has changed since the run. The same ask restores them."
        yield Finding(model=None, code="run_changed", text=text)
    if study := record.setup.study:
        figures = figures_of(result)
        planned = [
            each.name
            for each in record.derived.analyses
            if is_whole and each.standing == "confirmatory" and each.figures
            if not differing(each.figures, figures)
        ]
        standing: Standing = "confirmatory" if planned else "exploratory"
        yield standing_finding(standing, study.title, planned[0] if planned else "")
