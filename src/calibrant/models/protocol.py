"""What is asked of a model, what comes back, and how it can fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self, TypeVar, runtime_checkable

from calibrant.errors import InputError

Json = Mapping[str, Any]
Stop = Literal["end", "length", "tool_calls", "refusal", "filtered", "other"]


@dataclass(frozen=True)
class Request:
    """One call. Messages and tools are in OpenAI's chat form; None leaves a model's default."""

    messages: Sequence[Json]
    temperature: float | None = 0.0
    max_tokens: int = 256
    seed: int | None = None
    logprobs: bool = False
    schema: Json | None = None
    """A JSON schema that the reply must follow."""
    candidates: Sequence[str] = ()
    """Words, such as "Yes" and "No", whose probability as the reply's first token is wanted."""
    tools: Sequence[Json] = ()

    def to_json(self) -> Json:
        """Leaves out what is unset, so that a new optional field keeps stored replies valid."""
        fields = {name: value for name, value in vars(self).items() if value}
        if self.temperature is not None:
            fields["temperature"] = float(self.temperature)
        if self.seed is not None:
            fields["seed"] = self.seed
        return fields


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """The texts of a completion's tokens join to exactly its text, so offsets carry over."""
    logprob: float | None
    """None where the server censored it."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """As the model wrote them, which may not be valid JSON."""
    id: str | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    """The exact model that answered, as its server or revision names it."""
    served_by: str
    stop: Stop = "end"
    tokens: Sequence[Token] | None = None
    """None unless log-probabilities were wanted and came back. They never cover tool calls."""
    candidates: Mapping[str, float | None] = field(default_factory=dict)
    """Each candidate's probability, summed over letter case and surrounding space and not
    renormalised. None where it is unknown, as outside an API's top 20."""
    tool_calls: Sequence[ToolCall] = ()
    refusal: str | None = None
    sent: Json = field(default_factory=dict)
    """The parameters really sent or applied, without the messages."""
    deviations: Mapping[str, str] = field(default_factory=dict)
    """For each field of the request that was not honoured, what happened to it."""
    started: float = 0.0
    """Seconds since the epoch."""
    seconds: float = 0.0
    input_tokens: int | None = None
    output_tokens: int | None = None

    def to_json(self) -> Json:
        tokens = None if self.tokens is None else [[t.text, t.logprob] for t in self.tokens]
        return {**vars(self), "tokens": tokens, "tool_calls": [vars(c) for c in self.tool_calls]}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        fields = dict(stored)
        if stored["tokens"] is not None:
            fields["tokens"] = tuple(Token(*token) for token in stored["tokens"])
        fields["tool_calls"] = tuple(ToolCall(**call) for call in stored["tool_calls"])
        return cls(**fields)


class RetryLater(Exception):
    """A passing fault: the same request may well succeed."""

    def __init__(self, message: str, *, after: float | None = None, crowded: bool = False) -> None:
        super().__init__(message)
        self.after = after
        """The seconds that the server asked for."""
        self.crowded = crowded
        """Whether sending fewer requests at once would help."""


class RequestFailed(Exception):
    """This request cannot be answered, though others can."""


class QuotaExhausted(Exception):
    """Nothing will succeed until the account has credit again."""


class ModelUnusable(InputError):
    """Nothing will succeed as things are set up: a wrong key, model name or address."""


Asked = TypeVar("Asked", contravariant=True)
Given = TypeVar("Given", covariant=True)


@runtime_checkable
class RemoteModel(Protocol[Asked, Given]):
    """Answers many requests at once, one call each, and never retries by itself."""

    @property
    def name(self) -> str:
        """All that tells this model from another. Stored replies are reused only under it."""

    async def complete(self, request: Asked) -> Given: ...

    async def disconnect(self) -> None:
        """Close connections. The next call opens new ones, in whichever event loop makes it."""


@runtime_checkable
class BatchModel(Protocol[Asked, Given]):
    """Computes in this process. Creating one is quick: weights load at the first batch."""

    @property
    def name(self) -> str:
        """All that tells this model from another, such as `hf/NAME`."""

    @property
    def batch_size(self) -> int:
        """The most requests to hand over at once. An interruption loses one such batch."""

    def complete_batch(self, requests: Sequence[Asked]) -> Sequence[Given | RequestFailed]:
        """One outcome per request, in order. Blocks, and may be called from any one thread."""


Model = RemoteModel[Request, Completion] | BatchModel[Request, Completion]
