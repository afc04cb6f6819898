"""From the names that a user gave to models, each at its address."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.errors import InputError
from calibrant.models.protocol import Completion, Model, Request, RequestFailed
from calibrant.models.registry import open_model

_OWN_ADDRESS = re.compile(r"@(?=https?://)")
_LOCAL_REPLY_TOKENS = 64
_HOSTED_REPLY_TOKENS = 4096  # reasoning counts against it


def provider_of(spec: str) -> str:
    return spec.strip().partition("/")[0].lower()


def is_local(spec: str) -> bool:
    return provider_of(spec) == "hf"


def usual_reply_tokens(spec: str) -> int:
    return _LOCAL_REPLY_TOKENS if is_local(spec) else _HOSTED_REPLY_TOKENS


def open_models(specs: Sequence[str], base_url: str | None) -> dict[str, Model]:
    """`provider/name@URL` has its own address. `base_url` is for the other `openai/` models or,
    if there are none, for the one other hosted provider."""
    parts = {spec: _OWN_ADDRESS.split(spec, maxsplit=1) for spec in specs}
    hosted = {provider_of(spec) for spec in specs if len(parts[spec]) == 1} - {"hf"}
    served = {"openai"} & hosted or hosted
    if base_url is not None and len(served) != 1:
        raise InputError(
            "It is unclear which model the base URL is for. Name that model openai/NAME,"
            " or give each its address, as in ollama/qwen3@http://127.0.0.1:11434/v1."
        )
    return {
        spec: open_model(
            name, base_url=own[0] if own else base_url if provider_of(spec) in served else None
        )
        for spec, (name, *own) in parts.items()
    }


@dataclass(frozen=True)
class Recorded:
    """Stands for a model whose stored replies are read, with no SDK, weights or key."""

    name: str
    batch_size: int = 1

    def complete_batch(self, requests: Sequence[Request]) -> Sequence[Completion | RequestFailed]:
        return [RequestFailed("Only stored replies are available.")] * len(requests)
