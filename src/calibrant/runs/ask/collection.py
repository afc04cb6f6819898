"""A design and its questions as a plan. Nothing is kept from one trial to the next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from calibrant.batteries.questions import Question, QuestionSet
from calibrant.errors import InputError
from calibrant.models.protocol import Model
from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.runs.judge import Judge
from calibrant.runs.plan import Job
from calibrant.runs.roster import is_local, open_models
from calibrant.runs.trials.design import Design
from calibrant.runs.trials.trial import Trial
from calibrant.runs.turns import check_each, hand_over
from calibrant.store.journal import Journal

_FIRST_ROUND, _LARGEST_ROUND = 2, 2048


@dataclass(frozen=True)
class Collection:
    design: Design
    questions: QuestionSet
    models: Mapping[str, Model]
    """By the name that the user gave, the judge included."""

    @classmethod
    def of(cls, design: Design, questions: QuestionSet) -> Self:
        prompts = design.prompts
        asked = prompts.one_call if design.confidence == "one-call" else prompts.answer_only
        if (
            questions.abstention
            and "{abstention}" not in asked
            and questions.abstention not in asked
        ):
            raise InputError(
                f"{questions.name} has unanswerable questions, so the prompt must offer the reply"
                f" {questions.abstention}. Put {{abstention}} in it."
            )
        specs = [*design.models, *filter(None, [design.judge])]
        return cls(design, questions, open_models(specs, design.base_url))

    @property
    def judge(self) -> Judge | None:
        spec = self.design.judge
        return Judge(spec, self.models[spec]) if spec else None

    @property
    def row_count(self) -> int:
        return len(self.questions) * len(self.design.models) * len(self.design.temperatures)

    @property
    def most_calls(self) -> int:
        """Without the judge's, which depend on the answers."""
        design = self.design
        samples = self.row_count // len(design.temperatures) * design.samples
        return self.row_count * (1 + self._follow_ups) + samples

    def trials(
        self, specs: Sequence[str] | None = None, questions: Iterable[Question] | None = None
    ) -> Iterator[Trial]:
        """Question by question, so that hosted models work side by side and stop level."""
        design, abstention = self.design, self.questions.abstention
        for question in self.questions if questions is None else questions:
            for spec in design.models if specs is None else specs:
                for temperature in design.temperatures:
                    yield Trial(design, spec, self.models[spec], question, temperature, abstention)

    def check_models(self, folder: Path) -> None:
        """Only those that have yet to begin, since stored replies need no key and no weights."""
        with Journal.reading(folder) as journal:
            first = self.trials(questions=islice(self.questions, 1))
            new = [trial.spec for trial in first if journal.get(trial.answer_job().digest) is None]
        if new:
            check_each(m for spec, m in self.models.items() if spec in (*new, self.design.judge))

    def plan(self, folder: Path, *, guess: str | None = None) -> Iterator[Job | Barrier]:
        """Later calls are made from earlier replies. For a dry run, `guess` stands in for those
        that are not stored yet."""
        hosted = [spec for spec in self.design.models if not is_local(spec)]
        local = [[spec] for spec in self.design.models if is_local(spec)]
        judge, tried = self.judge, None
        for specs in filter(None, [hosted, *local]):
            # A wrong key or name shows at the judge's first call, so that is made early: until
            # some answer is doubtful, questions go in rounds that double in size.
            questions, size = iter(self.questions), _FIRST_ROUND
            while judge and not is_local(judge.spec) and tried is None:
                if not (some := list(islice(questions, size))):
                    break
                yield from _answering(self.trials(specs, some))
                if tried := next(self._judging(folder, self.trials(specs, some)), None):
                    yield from (tried, BARRIER)
                size = min(2 * size, _LARGEST_ROUND)
            yield from _answering(self.trials(specs, questions))
            if self._follow_ups:
                for trial, answer in _answers(folder, self.trials(specs), guess):
                    yield from trial.follow_ups(answer).values()
                yield BARRIER
            yield from hand_over(self.models[spec] for spec in specs)
        for job in self._judging(folder, self.trials()):
            if tried is None or job.digest != tried.digest:
                yield job

    @property
    def _follow_ups(self) -> int:
        return (self.design.confidence == "two-stage") + self.design.p_true

    def _judging(self, folder: Path, trials: Iterable[Trial]) -> Iterator[Job]:
        if judge := self.judge:
            for trial, answer in _answers(folder, trials, None):
                if trial.grade(answer).doubtful:
                    yield judge.job(answer, trial.question.gold, trial.question.question)


def _answering(trials: Iterable[Trial]) -> Iterator[Job | Barrier]:
    for trial in trials:
        yield trial.answer_job()
        if trial.temperature == trial.design.temperatures[0]:
            yield from trial.sample_jobs()
    yield BARRIER


def _answers(
    folder: Path, trials: Iterable[Trial], guess: str | None
) -> Iterator[tuple[Trial, str]]:
    with Journal.reading(folder) as journal:
        for trial in trials:
            entry = journal.get(trial.answer_job().digest)
            if answer := trial.read(entry).answer if entry and entry.result else guess:
                yield trial, answer
