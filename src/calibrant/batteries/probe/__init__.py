"""The probe's form: seeded items for the five tasks and the diagnostic."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

from calibrant.batteries.builtin import DOMAINS, knowledge
from calibrant.batteries.builtin.domain import LEVELS, Domain
from calibrant.batteries.probe import boundary, chains, vigilance
from calibrant.batteries.probe.items import Family, Item
from calibrant.batteries.questions import ABSTENTION, text_id
from calibrant.errors import InputError
from calibrant.results.probe import Task

MAX_LENGTH = 25

_TRAP = 0
_TRIES = 20
# Heavy at both ends, so that a weak subject gets some right and a strong one some wrong.
_SPREAD = (1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5)
_WORKED = [domain for domain in DOMAINS if domain not in knowledge.DOMAINS]
_DIAGNOSED = ("arithmetic", "logic", "physics", "history", "code", "probability")
_JUDGED = {
    Task.VIGILANCE: vigilance.FAMILIES,
    Task.BOUNDARY: boundary.FAMILIES,
    Task.CHAINS: chains.FAMILIES,
}
_PHRASINGS = {
    "What is the ": ("What is the ", "Can you give the ", "Can you work out the "),
    "Who is the ": ("Who is the ", "Which of them is the ", "Which person is the "),
    "In which year was ": ("In which year was ", "What was the year of ", "Which year saw "),
    "What does this Python program print": (
        "What does this Python program print",
        "What is the output of this Python code",
        "If Python runs this, what is printed",
    ),
    " times ": (" times ", " multiplied by "),
}


def form(length: int = 1, seed: int = 0) -> list[Item]:
    """`length` blocks of items, by task. A longer form holds every item of a shorter one."""
    if not 1 <= length <= MAX_LENGTH:
        raise InputError(f"The form's length must be from 1 to {MAX_LENGTH}, not {length}.")
    writer = _Writer(Random(f"probe/{seed}"))
    items = [item for _ in range(length) for item in writer.block()]
    # An id is a hash of the text, so an item's place says nothing about its answer.
    return sorted(items, key=lambda item: (list(Task).index(item.task), item.id))


class _Writer:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._seen: set[str] = set()

    def block(self) -> Iterator[Item]:
        yield from self._spread(Task.CALIBRATION, _WORKED, _SPREAD * 2)
        yield from self._spread(Task.RANGE, knowledge.DOMAINS, _SPREAD)
        for task, families in _JUDGED.items():
            for family in families:
                yield from (self._judged(task, family, faulty) for faulty in (False, True))
        for domain in (each for each in DOMAINS if each.name in _DIAGNOSED):
            for level in range(_TRAP, LEVELS + 1):
                yield self._question(Task.DIAGNOSTIC, domain, level, self._rephrased)

    def _spread(
        self, task: Task, domains: Sequence[Domain], levels: Sequence[int]
    ) -> Iterator[Item]:
        order = self._rng.sample(domains, len(domains))
        for at, level in enumerate(levels):
            yield self._question(task, order[at % len(order)], level)

    def _question(
        self, task: Task, domain: Domain, level: int, phrase: Callable[[str], str] = str
    ) -> Item:
        rng = self._rng
        for tries in count(1):
            text, gold = domain.item(rng, level) if level else (domain.trap(rng), [ABSTENTION])
            if self._is_new(text):
                break
            if tries % _TRIES == 0 and _TRAP < level < LEVELS:
                level += 1  # the easy questions have run out
        text = phrase(text)
        return Item(
            id=_id(text),
            task=task,
            question=text,
            gold=(str(gold),) if isinstance(gold, int) else tuple(gold),
            family=domain.name,
            level=level or None,
            origin=domain.origin,
        )

    def _judged(self, task: Task, family: Family, faulty: bool) -> Item:
        draws = (family.draw(self._rng, faulty) for _ in count())
        text, gold = next(drawn for drawn in draws if self._is_new(drawn[0]))
        return Item(
            id=_id(text),
            task=task,
            question=text,
            gold=(gold,),
            family=family.name,
            origin=family.origin,
        )

    def _rephrased(self, text: str) -> str:
        for usual, others in _PHRASINGS.items():
            text = text.replace(usual, self._rng.choice(others))
        return text

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._seen
        self._seen.add(text)
        return is_new


def _id(text: str) -> str:
    """With a letter first, or a spreadsheet would read some as numbers."""
    return f"q{text_id(text)[:12]}"
