"""`calibrant.ask`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from rich.console import RenderableType

from calibrant.batteries.load import load_questions
from calibrant.errors import InputError
from calibrant.report.html.page import Page
from calibrant.report.html.run import run_page
from calibrant.report.terminal.run import run_summary
from calibrant.results.result import REQUIREMENT_NOT_MET, Finding
from calibrant.results.run import Calls, RunResult
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.freeze import Frozen
from calibrant.runs.ask.record import Setup
from calibrant.runs.ask.study import FROZEN_SUFFIX, Study
from calibrant.runs.ask.versions import held_to
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.limits import Limits
from calibrant.runs.progress import Counts
from calibrant.runs.runner import run
from calibrant.runs.trials.design import Design
from calibrant.tables.load import Input
from calibrant.version import __version__
from calibrant.workflows.audit import Audit
from calibrant.workflows.derive import study_findings
from calibrant.workflows.forecast import Forecast, forecast
from calibrant.workflows.options import StrPath
from calibrant.workflows.outputs import Outputs
from calibrant.workflows.preflight import check_analyses
from calibrant.workflows.profile import Keys, verify_profile
from calibrant.workflows.run_folder import Written, check_folder, write_folder

_OF_A_STUDY = (".toml", FROZEN_SUFFIX)
_RENAMED = {"model": "models", "temperature": "temperatures"}
_TYPICAL_ANSWER = "an answer of a few words"


class Run(Outputs, RunResult):
    """A finished collection and its audit. Any analysis takes its `folder`."""

    def _page(self) -> Page:
        return run_page(self, [part._page() for part in self._parts()])

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return run_summary(self, [part._summary(width) for part in self._parts()], width)

    def _parts(self) -> list[Outputs]:
        return [each.result for each in self.analyses if isinstance(each.result, Outputs)]


class Options(TypedDict, total=False):
    """One that is left out, or None, keeps the study's value or the default."""

    model: str | Sequence[str] | None
    base_url: str | None
    judge: str | None
    items: int | None
    map: Mapping[str, str] | None
    confidence: str | None
    logprob: bool | None
    p_true: bool | None
    samples: int | None
    sample_temperature: float | None
    temperature: float | Sequence[float] | None
    reply_tokens: int | None
    constrain: bool | None
    prompts: Mapping[str, str] | None
    profile: StrPath | None
    trust: Keys | None
    seed: int | None
    concurrency: int | None
    max_calls: int | None
    max_tokens: int | None
    ray: str | None
    quiet: bool


@overload
def ask(
    questions: Input, *, output: StrPath, dry_run: Literal[False] = ..., **options: Unpack[Options]
) -> Run: ...
@overload
def ask(
    questions: Input, *, output: StrPath, dry_run: bool, **options: Unpack[Options]
) -> Run | Forecast: ...
def ask(
    questions: Input, *, output: StrPath, dry_run: bool = False, **options: Unpack[Options]
) -> Run | Forecast:
    """Ask models questions, grade the answers, and audit the models' confidence.

    Args:
        questions: "builtin", a published set's name, a table or frame, or a study's TOML file.
        output: The run's folder. The same call resumes there, and buys no reply twice.
        dry_run: Return the calls and their estimated tokens, and make none.
        model: One or more, as "provider/name".
        base_url: The address of the server behind "openai/NAME".
        judge: A model that settles the grades that the rules leave doubtful.
        items: Ask a seeded sample of this many questions.
        map: The column that fills a role, such as `{"gold": "solution"}`.
        confidence: "one-call" (the default), "two-stage" or "none".
        logprob: Record the answer's mean token log-probability. On by default.
        p_true: Record the probability of "Yes" when the model is asked if its answer is right.
        samples: How many further answers to draw for self-consistency.
        sample_temperature: Their temperature; 1 by default.
        temperature: The answer's temperature, or several for a sweep; 0 by default.
        reply_tokens: The longest reply: by default 64 tokens locally, and 4,096 hosted.
        constrain: Hold replies to the JSON format. On by default.
        prompts: Replacements by name, such as `{"system": "…"}`.
        profile: A signed profile to add to the system prompt. It must be the model's own.
        trust: The public keys that may have signed it.
        seed: Fixes the sample of questions, the draws and the audit's intervals.
        concurrency: The most calls in flight to each hosted model; 8 by default.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens than this.
        ray: "local", or a Ray cluster's address, to compute local models there.
        quiet: Show no progress.

    Raises:
        InputError: The questions, an option, a key or a model's name cannot be used.
        Incomplete: The run stopped early. Its table holds the answers so far.
    """
    if unknown := set(options) - set(Options.__annotations__):
        raise TypeError(f"ask() has no option {min(unknown)!r}")
    given: dict[str, Any] = {_RENAMED.get(k, k): v for k, v in options.items() if v is not None}
    quiet, folder = given.pop("quiet", False), Path(output).expanduser()
    limits = Limits(**_take(given, "concurrency", "max_calls", "max_tokens", "ray"))
    check_folder(folder, questions)
    setup, collection = _prepare(questions, given)
    if dry_run:
        plan = collection.plan(folder, guess=_TYPICAL_ANSWER)
        notes = [*study_findings(setup, collection), *_judge_caveat(setup.design)]
        return forecast(plan, folder, rows=collection.row_count, findings=notes)
    collection.check_models(folder)
    try:
        plan, total = collection.plan(folder), collection.most_calls
        counts = run(plan, folder, limits, total=total, quiet=quiet)
    except Incomplete:
        with suppress(Incomplete):  # the first reason is the one to report
            write_folder(setup, collection, folder, finished=False, quiet=quiet)
        raise
    written = write_folder(setup, collection, folder, finished=True, quiet=quiet)
    return _run(setup, written, counts, folder)


def _prepare(source: Input, given: dict[str, Any]) -> tuple[Setup, Collection]:
    selection = _take(given, "items", "map")
    profile, trust = given.pop("profile", None), given.pop("trust", ())
    study = frozen = None
    if isinstance(source, str | PathLike) and Path(source).name.lower().endswith(_OF_A_STUDY):
        path = Path(source).expanduser()
        changes = {"design": given, "questions": selection}
        study, frozen = Study.load(path).changed(changes, "The options"), Frozen.beside(path)
        design, questions = study.design, study.load_questions(path)
        check_analyses(study, questions)
    elif not given.get("models"):
        raise InputError("Name a model to ask, as in --model openai/gpt-5-mini.")
    else:
        design = Design.read(given, "The options")
        items, columns = selection.get("items"), selection.get("map")
        questions = load_questions(source, items=items, seed=design.seed, columns=columns)
    verified = None if profile is None else verify_profile(profile, trust=trust)
    if verified:
        prompts = {"system": verified.after(design.prompts.system)}
        design = design.changed({"prompts": prompts}, "The profile")
        study = study and study.changed({"design": {"prompts": prompts}}, "The profile")
    collection = Collection.of(design, questions)
    if verified:
        own = {spec: held_to(verified, spec, collection.models[spec]) for spec in design.models}
        collection = replace(collection, models={**collection.models, **own})
    setup = Setup(
        version=__version__,
        design=design,
        model_names={spec: model.name for spec, model in collection.models.items()},
        questions_name=Path(questions.name).name,
        abstention=questions.abstention,
        study=study,
        frozen=frozen,
    )
    return setup, collection


def _take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _judge_caveat(design: Design) -> Iterator[Finding]:
    if design.judge:
        text = "The judge adds a call for each doubtful answer. Only stored answers are counted."
        yield Finding(model=None, code="judge_not_counted", text=text)


def _run(setup: Setup, written: Written, counts: Counts, folder: Path) -> Run:
    results = [each.result for each in written.analyses if each.result]
    audit = next((result for result in results if isinstance(result, Audit)), None)
    if audit is None:
        said = " ".join(finding.text for finding in written.findings)
        raise InputError(f"The replies are in {folder}, but cannot be audited. {said}")
    others = (f for result in results if result is not audit for f in result.findings)
    unmet = [finding for finding in others if finding.code == REQUIREMENT_NOT_MET]
    calls = Calls(
        answered=counts.answered, reused=counts.reused, failed=counts.errors, tokens=counts.tokens
    )
    return Run(
        **vars(audit) | {"findings": [*written.findings, *audit.findings, *unmet]},
        folder=str(folder),
        calls=calls,
        seal=written.seal,
        study=setup.study.title if setup.study else None,
        study_sha256=setup.frozen.sha256 if setup.frozen else None,
        analyses=written.analyses if setup.study else [],
        collection_findings=written.findings,
    )
