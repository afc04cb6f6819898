"""The built-in battery: seeded questions with exact answers, in 21 domains and 5 levels."""

from collections.abc import Iterator
from itertools import count, islice
from random import Random

from calibrant.batteries.builtin import knowledge, mathematics, quantities, symbols
from calibrant.batteries.builtin.domain import LEVELS, Domain
from calibrant.batteries.questions import ABSTENTION, Question, QuestionSet, text_id
from calibrant.errors import InputError

NAME = "builtin"
DOMAINS = (*mathematics.DOMAINS, *quantities.DOMAINS, *symbols.DOMAINS, *knowledge.DOMAINS)
MAX_ITEMS = 100_000

# One turn of a domain, with 0 for its trap. Each domain starts at another place in it, so that a
# short battery has every level too.
_TURN = (1, 3, 2, 5, 1, 4, 2, 0, 1, 3, 5, 2, 1, 4, 3)
_TRIES = 20


def generate(items: int | None = None, seed: int = 0) -> QuestionSet:
    """The domains take turns, so a longer battery begins with the shorter one."""
    items = len(DOMAINS) * len(_TURN) if items is None else items
    if items > MAX_ITEMS:
        raise InputError(f"The built-in battery has a limit of {MAX_ITEMS:,} items. Ask for fewer.")
    streams = [_questions(domain, start, seed) for start, domain in enumerate(DOMAINS)]
    mixed = (next(stream) for _ in count() for stream in streams)
    return QuestionSet(name=NAME, questions=tuple(islice(mixed, items)), abstention=ABSTENTION)


def _questions(domain: Domain, start: int, seed: int) -> Iterator[Question]:
    rng = Random(f"{seed}/{domain.name}")
    seen: set[str] = set()
    for number in count():
        level = _TURN[(start + number) % len(_TURN)]
        for tries in count(1):
            text, gold = domain.item(rng, level) if level else (domain.trap(rng), [ABSTENTION])
            if text not in seen:
                break
            if tries % _TRIES == 0 and 0 < level < LEVELS:
                level += 1  # easy questions are few, and none is asked twice
        seen.add(text)
        yield Question(
            id=text_id(text),
            question=text,
            gold=(str(gold),) if isinstance(gold, int) else tuple(gold),
            unanswerable=not level,
            columns={
                "domain": domain.name,
                "level": str(level or "trap"),
                "origin": domain.origin,
            },
        )
