"""A question with its right answers, and a set of them."""

import hashlib
import heapq
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from calibrant.errors import InputError

ABSTENTION = "UNANSWERABLE"
"""The right reply to a question that has no answer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    id: str
    question: str
    gold: tuple[str, ...]
    """Every accepted answer: `(ABSTENTION,)` if there is none."""
    unanswerable: bool = False
    columns: Mapping[str, str | int | float | bool | None] = field(default_factory=dict, hash=False)
    """The source's other columns."""


@dataclass(frozen=True, kw_only=True)
class QuestionSet:
    name: str
    questions: Sequence[Question] = field(repr=False)
    abstention: str | None = None
    """Set where the source has unanswerable questions. Every prompt must then offer this reply."""
    source_sha256: str | None = None
    """Of the file that the questions came from."""
    credit: str | None = None

    def __len__(self) -> int:
        return len(self.questions)

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the ids, texts, golds and columns, whatever their order or file format."""
        digest = hashlib.sha256()
        for one in sorted(self.questions, key=lambda one: one.id):
            # As text, since CSV cannot tell 3 from "3".
            columns = {name: _as_text(v) for name, v in one.columns.items() if v is not None}
            record = [one.id, one.question, one.gold, one.unanswerable, columns]
            digest.update(json.dumps(record, sort_keys=True).encode())
        return digest.hexdigest()

    def sample(self, items: int, seed: int) -> Self:
        """The same questions in the same order for any row order; a larger sample extends it."""
        if items > len(self):
            raise InputError(
                f"{self.name} has {len(self):,} questions, and {items:,} were asked for. "
                "Ask for fewer, or give no number to use them all."
            )
        chosen = heapq.nsmallest(
            items, self, key=lambda one: hashlib.sha256(f"{seed}/{one.id}".encode()).digest()
        )
        return replace(self, questions=tuple(chosen))


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def text_id(question: str) -> str:
    """An id that depends on the question alone, so that runs over other samples line up."""
    return hashlib.sha256(question.encode()).hexdigest()[:16]
