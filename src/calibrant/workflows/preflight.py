"""Faults in a study's analyses that can be found before anything is paid for."""

from calibrant.analysis.requirements import Requirement
from calibrant.batteries.questions import QuestionSet
from calibrant.errors import InputError
from calibrant.runs.ask.study import Analysis, Study
from calibrant.runs.ask.table import carried_columns
from calibrant.runs.trials.rows import COLUMNS
from calibrant.tables.raw import name_key, quote, quote_all
from calibrant.tables.sweeps import name_at
from calibrant.workflows.audit import REQUIRABLE
from calibrant.workflows.options import error_limit, slicings_from


def check_analyses(study: Study, questions: QuestionSet) -> None:
    carried = [name for name, _ in carried_columns(questions).values()]
    for analysis in study.analyses:
        try:
            _check(analysis, study, carried)
        except InputError as error:
            raise InputError(f"The analysis {quote(analysis.name)}: {error}") from None


def _check(analysis: Analysis, study: Study, carried: list[str]) -> None:
    options, design = analysis.options, study.design
    error_limit(options.get("max_error", 0.05))
    for text in options.get("require", ()):
        Requirement.parse(text, REQUIRABLE)
    sliced = [name for slicing in slicings_from(options.get("by")) for name in slicing]
    _check_names("column", sliced, [*carried, *COLUMNS])
    made = ["agreement"] if analysis.command == "certify" else []
    _check_names("signal", options.get("signal", ()), [*design.signals, *made, *carried])
    models = list(design.models)
    if len(design.temperatures) > 1:
        models = [name_at(model, each) for model in models for each in design.temperatures]
    _check_names("model", options.get("members", ()), models)


def _check_names(kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name_key(name) not in map(name_key, known):
            raise InputError(f"the run has no {kind} {quote(name)}. It has {quote_all(known)}.")
