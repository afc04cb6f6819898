"""Every task in every arm, a turn at a time. Arms share a reply until their notes differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from calibrant.batteries.sql_tasks import Outcome, Task, execute
from calibrant.models.protocol import Completion, Json
from calibrant.results.feedback import ARMS, RANDOM_SCORE, TRUE_SCORE, Episode
from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.runs.feedback.agent import INSTRUCTIONS, TOOL, TOOLS, Agent, exchange
from calibrant.runs.plan import Job, outcomes
from calibrant.surrogate.assessment import assessed, settled
from calibrant.surrogate.evidence import Evidence
from calibrant.surrogate.feedback import note, with_note
from calibrant.surrogate.forms import step_of
from calibrant.surrogate.step import Call, Step
from calibrant.surrogate.surrogates import LocalSurrogate, ServedSurrogate
from calibrant.surrogate.writing import as_json


@dataclass
class _Attempt:
    task: Task
    arm: str
    calls: list[Call] = field(default_factory=list)
    results: list[Outcome] = field(default_factory=list)
    shown: list[float | None] = field(default_factory=list)
    error: str | None = None

    def messages(self) -> list[Json]:
        """Up to the last result that has had its score."""
        messages: list[Json] = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": self.task.question},
        ]
        for at, score in enumerate(self.shown):
            text = self.results[at].text
            if score is not None:
                text = with_note(text, note(score))
            messages += exchange(self.calls[at], at, text)
        return messages

    def step(self) -> Step:
        return step_of(self.messages(), TOOLS, [vars(self.calls[-1])])

    def episode(self) -> Episode:
        solved = [self.task.is_solved_by(result) for result in self.results] or [False]
        return Episode(
            task=self.task.question,
            arm=self.arm,
            queries=[_query(call) or as_json(vars(call)) for call in self.calls],
            shown=self.shown,
            first_solved=solved[0],
            solved=solved[-1],
            error=self.error,
        )


@dataclass
class FeedbackPlan:
    """Give it to the runner, and then read `episodes`."""

    tasks: Sequence[Task]
    agent: Agent
    surrogate: LocalSurrogate | ServedSurrogate
    turns: int
    seed: int
    folder: Path
    episodes: list[Episode] = field(default_factory=list)

    def __iter__(self) -> Iterator[Job | Barrier]:
        attempts = active = [_Attempt(task, arm) for task in self.tasks for arm in ARMS]
        first_scores: list[float] = []
        for turn in range(1, self.turns + 1):
            yield from self._act(active)
            active = [each for each in active if len(each.calls) == turn]
            if turn < self.turns:
                yield from self._score([each for each in active if each.arm == TRUE_SCORE])
                if turn == 1:
                    first_scores = [s for each in active for s in each.shown if s is not None]
                for each in active:
                    if each.arm != TRUE_SCORE:
                        each.shown.append(self._placebo(each, first_scores))
        self.episodes = [each.episode() for each in attempts]

    def _act(self, attempts: Sequence[_Attempt]) -> Iterator[Job | Barrier]:
        agent = self.agent
        jobs = [Job(agent.model, "turn", agent.request(a.messages())) for a in attempts]
        yield from jobs
        yield BARRIER
        for attempt, entry in zip(attempts, outcomes(jobs, self.folder), strict=True):
            if entry.result is None:
                attempt.error = entry.error
            elif call := agent.call(Completion.from_json(entry.result)):
                query = _query(call)
                attempt.calls.append(call)
                attempt.results.append(
                    execute(query) if query else Outcome(f"Error: call {TOOL} with a query.")
                )

    def _score(self, attempts: Sequence[_Attempt]) -> Iterator[Job | Barrier]:
        identity, steps = self.surrogate.identity, [each.step() for each in attempts]
        jobs = [Job(self.surrogate, "step", step) for step in steps if not settled(step, identity)]
        yield from jobs
        yield BARRIER
        entries = iter(list(outcomes(jobs, self.folder)))
        for attempt, step in zip(attempts, steps, strict=True):
            found = settled(step, identity)
            if found is None and (result := next(entries).result):
                found = assessed(step, Evidence.from_json(result), identity)
            attempt.shown.append(found.score if found else None)

    def _placebo(self, attempt: _Attempt, scores: Sequence[float]) -> float | None:
        """Drawn from the true scores, so that the two arms differ only in what a score tells."""
        if attempt.arm != RANDOM_SCORE or not scores:
            return None
        return Random(f"{self.seed} {attempt.task.question} {len(attempt.calls)}").choice(scores)


def _query(call: Call) -> str | None:
    query = call.arguments.get("query") if isinstance(call.arguments, dict) else None
    return query if call.name == TOOL and isinstance(query, str) else None
