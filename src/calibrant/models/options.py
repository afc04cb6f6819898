"""Asking how likely a model finds each of a few given texts."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.models.protocol import Json


@dataclass(frozen=True)
class OptionRequest:
    """With a `prompt`, each option is a reply to it. With none, each is a text by itself."""

    prompt: str | None
    options: Sequence[str]

    def to_json(self) -> Json:
        return {"prompt": self.prompt, "options": list(self.options), "max_tokens": 0}


@dataclass(frozen=True)
class OptionScores:
    logprobs: Sequence[float]
    model: str
    precision: str
    tokens_sha256: str
    """Of exactly what the network read, in any order: two texts can give the same tokens."""
    input_tokens: int

    def to_json(self) -> Json:
        return vars(self)
