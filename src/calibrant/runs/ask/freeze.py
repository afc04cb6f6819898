"""A study fixed by its hash, and how a run departs from it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import AwareDatetime

from calibrant.batteries.questions import QuestionSet
from calibrant.errors import InputError
from calibrant.runs.ask.study import FROZEN_SUFFIX, Study
from calibrant.runs.settings import Settings
from calibrant.store import signing
from calibrant.version import __version__

_KIND = "study"
_LONGEST_QUOTE = 60


def frozen_path(study: Path) -> Path:
    return study.with_suffix(FROZEN_SUFFIX)


class Frozen(Settings):
    format: Literal[1]
    study: Study
    """With every default written out, the prompts included."""
    questions_sha256: str
    question_count: int
    version: str
    """Calibrant's, which fixes the parser and the grader."""
    frozen_at: AwareDatetime
    sha256: str = ""
    signature: str | None = None

    @classmethod
    def of(cls, study: Study, questions: QuestionSet) -> Self:
        draft = cls(
            format=1,
            study=study,
            questions_sha256=questions.checksum,
            question_count=len(questions),
            version=__version__,
            frozen_at=datetime.now(UTC),
        )
        return draft.model_copy(update={"sha256": signing.sha256_of(draft._content)})

    @classmethod
    def beside(cls, study: Path) -> Self | None:
        path = frozen_path(study)
        if not path.exists():
            return None
        frozen = cls.read_json(path)
        if not frozen.is_intact:
            raise InputError(f"{path} has changed since it was written. Restore it.")
        return frozen

    @property
    def is_intact(self) -> bool:
        try:
            return self.sha256 == signing.sha256_of(self._content)
        except ValueError:  # it has no canonical form, so it is not what was hashed
            return False

    def signed(self, private_key: Path) -> Self:
        signature = signing.sign(self._content, _KIND, private_key)
        return self.model_copy(update={"signature": signature})

    def signer(self, trusted: Iterable[Path]) -> Path | None:
        return signing.signer(self._content, _KIND, self.signature or "", trusted)

    def departures(self, study: Study, questions: QuestionSet, version: str) -> Iterator[str]:
        """Where the questions' file lies does not count; what it holds does."""
        if questions.checksum != self.questions_sha256:
            yield (
                f"The {len(questions):,} questions, or their answers or columns, are not the"
                f" {self.question_count:,} that were frozen."
            )
        yield from _changes(_comparable(self.study), _comparable(study), ())
        if version != self.version:
            yield f"Frozen with Calibrant {self.version}, but parsed and graded with {version}."

    @property
    def _content(self) -> dict[str, Any]:
        # Unset options stay out, so that a new one leaves old hashes valid.
        return self.model_dump(mode="json", exclude={"sha256", "signature"}, exclude_none=True)


def _comparable(study: Study) -> dict[str, Any]:
    stated = study.model_dump(mode="json", exclude={"questions"}, exclude_none=True)
    return stated | {"analyses": {each.pop("name"): each for each in stated["analyses"]}}


def _changes(then: Any, now: Any, place: tuple[str, ...]) -> Iterator[str]:
    if isinstance(then, Mapping) and isinstance(now, Mapping):
        for key in {**then, **now}:
            yield from _changes(then.get(key), now.get(key), (*place, key))
    elif then != now:
        name = ".".join(place)
        if any(isinstance(side, str) and len(side) > _LONGEST_QUOTE for side in (then, now)):
            yield f"{name} is not the text that was frozen."
        else:
            yield f"{name} was frozen as {_shown(then)}, and is now {_shown(now)}."


def _shown(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
