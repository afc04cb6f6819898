"""The bodies of the service's requests and replies, as its OpenAPI document gives them."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from calibrant.gate.decision import GateDecision, ModeName, Review
from calibrant.gate.refusal import Refusal, json_object

Objects = Annotated[list[dict[str, Any]], Field(min_length=1)]
Body = TypeVar("Body", bound=BaseModel)

_EXAMPLE: dict[str, Any] = {
    "messages": [{"role": "user", "content": "Refund order 1042."}],
    "tools": [{"name": "refund", "parameters": {"properties": {"order": {"type": "integer"}}}}],
    "calls": [{"name": "refund", "arguments": {"order": 1042}}],
}


class Row(BaseModel):
    """One assistant turn's calls, in OpenAI's or Anthropic's form. Other fields are ignored."""

    model_config = ConfigDict(strict=True, json_schema_extra={"examples": [_EXAMPLE]})

    messages: Objects = Field(description="All that came before the turn.")
    tools: Objects = Field(description="The tools that were offered.")
    calls: Objects = Field(description="Each has a name and arguments.")
    system: str | list[dict[str, Any]] | None = Field(None, description="Anthropic's prompt.")
    actor: str | None = Field(None, description="The acting model, if the policy is for several.")
    model: str | None = Field(None, description="Another name for actor.")
    conversation: str | int | float | None = Field(None, description="The conversation's name.")
    item: str | int | float | None = Field(None, description="Another name for conversation.")


class Verdict(BaseModel):
    model_config = ConfigDict(strict=True, json_schema_extra={"examples": [{"review": "approved"}]})

    review: Review


@dataclass(frozen=True, kw_only=True)
class Reviewed(GateDecision):
    review: Review | None


@dataclass(frozen=True, kw_only=True)
class Card(GateDecision):
    """A call that waits for review. Its text is `before`, `marked` and `after`."""

    at: float
    model: str | None
    request: str
    before: str
    marked: str
    after: str
    waits_until: float | None


class Queue(BaseModel):
    count: int
    calls: list[Card]


class Queues(BaseModel):
    held: Queue = Field(description="Escalated calls, the newest first.")
    sampled: Queue = Field(description="The uniform sample, the oldest first.")
    guarantee: str
    retention_days: float
    now: float


class Conversation(BaseModel):
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]


class Health(BaseModel):
    status: Literal["ok"]
    mode: ModeName
    guarantee: str


class Fault(BaseModel):
    message: str
    type: str
    code: str


class Error(BaseModel):
    error: Fault


def read(body: bytes, kind: type[Body]) -> Body:
    """The message never quotes the body, which may hold anything."""
    try:
        return kind.model_validate(json_object(body))
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][0] if first["loc"] else "the body"
        raise Refusal(422, "bad_field", f"In {field}: {first['msg']}.") from None


def taking(kind: type[BaseModel]) -> dict[str, Any]:
    """What an operation's document says of a body that `read` reads."""
    content = {"application/json": {"schema": kind.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error} for status in statuses}
