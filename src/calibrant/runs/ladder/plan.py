"""A ladder's calls. The arms differ in the profile's slot, and in nothing else that is sent."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from calibrant.batteries.ladder.items import Split, domain_of
from calibrant.batteries.lots import lot
from calibrant.batteries.profile import Claims, slot
from calibrant.batteries.questions import Question
from calibrant.models.protocol import Model
from calibrant.results.ladder import CLAIMS, CORE, HELD_OUT, Injected
from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.runs.judge import Judge
from calibrant.runs.ladder.record import Protocol
from calibrant.runs.plan import Job
from calibrant.runs.receipts import Receipts
from calibrant.runs.roster import is_local
from calibrant.runs.trials.design import Design
from calibrant.runs.trials.prompts import Prompts
from calibrant.runs.trials.rows import Row, row_of
from calibrant.runs.trials.trial import Trial
from calibrant.runs.turns import hand_over
from calibrant.store.journal import Journal

# Items to a batch. A short ladder has smaller ones, so that clustering by batch keeps its power.
_BATCH_ITEMS, _LEAST_BATCHES = 15, 21


@dataclass(frozen=True)
class Step:
    """One call, and the columns that its row adds to a trial's."""

    trial: Trial
    columns: Row

    def row(self, receipts: Receipts, judge: Judge | None) -> Row:
        return row_of(self.trial, receipts, judge) | self.columns


@dataclass(frozen=True)
class LadderPlan:
    protocol: Protocol
    items: Split
    models: Mapping[str, Model]
    judge: Judge | None
    _designs: dict[tuple[str, str], Design] = field(default_factory=dict)

    @property
    def blank(self) -> Claims:
        return dict.fromkeys(map(domain_of, self.items.held_out))

    def held_out(self, spec: str) -> list[Step]:
        """Asked as the off arm is, so that the profile describes the model in this setting."""
        labelled, blank = self.protocol.topic_labels, self.blank
        return [self._step(spec, one, HELD_OUT, blank, labelled) for one in self.items.held_out]

    def arms(self, injected: Injected) -> Iterator[Step]:
        """Each replicate has its own order of items, and each item its own order of arms."""
        protocol, tried = self.protocol, self.items.tried
        size = max(min(_BATCH_ITEMS, len(tried) // _LEAST_BATCHES), 1)
        for replicate in range(1, protocol.replicates + 1):
            for at, one in enumerate(sorted(tried, key=lambda q: self._lot(replicate, q.id))):
                batch = f"{replicate}-{at // size + 1}"
                for arm in sorted(injected.claims, key=lambda a: self._lot(replicate, one.id, a)):
                    claims, labelled = injected.claims[arm], protocol.topic_labels
                    yield self._step(protocol.model, one, arm, claims, labelled, replicate, batch)

    def manipulation(self, injected: Injected) -> Iterator[Step]:
        """The true profile with one line changed: that of the item's own domain."""
        answerable = [one for one in self.items.tried if not one.unanswerable]
        conditions = [(arm, labelled) for arm in CLAIMS for labelled in (True, False)]
        # Neighbours of one domain share their prompts' beginnings, which a local model reuses.
        for one in sorted(answerable[: self.protocol.manipulation_items], key=domain_of):
            for arm, labelled in sorted(conditions, key=lambda c: self._lot(one.id, *c)):
                claims = {**injected.claims[CORE], domain_of(one): CLAIMS[arm]}
                yield self._step(self.protocol.model, one, arm, claims, labelled)

    def jobs(self, steps: Iterable[Step], folder: Path) -> Iterator[Job | Barrier]:
        """The answers, then the judge's verdicts on those that the rules leave doubtful."""
        trials = [step.trial for step in steps]
        rivals = self.models.values() if sum(map(is_local, self.models)) > 1 else ()
        yield from hand_over(rivals)
        yield from (trial.answer_job() for trial in trials)
        if self.judge:
            yield BARRIER
            yield from hand_over(rivals)
            with Journal.reading(folder) as journal:
                for trial in trials:
                    answer = trial.read(journal.get(trial.answer_job().digest)).answer
                    if answer and trial.grade(answer).doubtful:
                        yield self.judge.job(answer, trial.question.gold, trial.question.question)

    def _step(
        self,
        spec: str,
        question: Question,
        arm: str,
        claims: Claims,
        labelled: bool,
        replicate: int = 1,
        batch: str | None = None,
    ) -> Step:
        domain = domain_of(question)
        design = self._design(slot(claims), f"Topic: {domain}\n" * labelled)
        # The id keys the journal and is never sent. It keeps equal prompts as separate calls.
        keyed = replace(question, id=f"{question.id}/{arm}/{replicate}")
        trial = Trial(design, spec, self.models[spec], keyed, 0.0, self.items.tried.abstention)
        claim = claims.get(domain)
        columns = {
            "item": question.id,
            "domain": domain,
            "arm": arm,
            "replicate": replicate,
            "batch": batch,
            "labelled": labelled,
            "claimed": None if claim is None else claim / 100,
        }
        return Step(trial, columns)

    def _design(self, system: str, label: str) -> Design:
        if (system, label) not in self._designs:
            asking = Prompts().one_call.replace("Question: ", f"{label}Question: ")
            self._designs[system, label] = Design(
                models=(self.protocol.model,),
                logprob=False,
                reply_tokens=self.protocol.reply_tokens,
                constrain=self.protocol.constrain,
                prompts=Prompts(system=system, one_call=asking),
            )
        return self._designs[system, label]

    def _lot(self, *what: object) -> bytes:
        return lot(self.protocol.seed, *what)
