"""vLLM and SGLang, the servers that can score tokens that they did not write."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from calibrant.models.connection import Connection
from calibrant.models.faults import ServerError
from calibrant.models.protocol import Json, ModelUnusable
from calibrant.models.providers import Endpoint
from calibrant.models.scoring import Continuation, Scores, TokenScore

_AT_ONCE = 8
_LOWEST = -9999.0
"""What vLLM writes for minus infinity."""


class ServedScorer(ABC):
    """Sends token ids, never text, in which a server would read control tokens."""

    path: ClassVar[str]

    def __init__(self, model: str, base_url: str, api_key: str | None = None) -> None:
        self._model = model
        root = Endpoint.of("openai", base_url, api_key).url.removesuffix("/v1")
        self._endpoint = Endpoint("openai", root, is_home=False, given_key=api_key)
        self._connection = Connection("openai", self._endpoint)

    @property
    def url(self) -> str:
        return self._endpoint.url

    @abstractmethod
    def _body(self, tokens: list[int], start: int) -> Json: ...

    @abstractmethod
    def _read(self, reply: Json, tokens: list[int], start: int) -> list[TokenScore]:
        """A score for each token from `start` on."""

    async def fetch(self, continuations: Sequence[Continuation]) -> Scores:
        """Never retries: it raises the faults of `models.protocol`."""
        # A sequence that begins an earlier one is read from that one's reply.
        starts: dict[tuple[int, ...], int] = {}
        hosts = []
        for each in continuations:
            whole = tuple(each.whole)
            hosts.append(host := next((s for s in starts if s[: len(whole)] == whole), whole))
            starts[host] = min(starts.get(host, len(host)), len(each.context))
        asked = list(starts.items())
        # The first goes alone, so that a server with a prefix cache reads the context once.
        found = [await self._ask(*first) for first in asked[:1]]
        for at in range(1, len(asked), _AT_ONCE):
            some = (self._ask(*each) for each in asked[at : at + _AT_ONCE])
            for outcome in await asyncio.gather(*some, return_exceptions=True):
                if isinstance(outcome, BaseException):
                    raise outcome
                found.append(outcome)
        scores = dict(zip(starts, found, strict=True))
        return [
            scores[host][len(each.context) - starts[host] :][: len(each.tokens)]
            for each, host in zip(continuations, hosts, strict=True)
        ]

    async def disconnect(self) -> None:
        await self._connection.close()

    async def _ask(self, tokens: Sequence[int], start: int) -> list[TokenScore]:
        try:
            reply = await self._connection.post(self.path, self._body(list(tokens), start))
        except ServerError as error:
            raise error.meaning(self._model, self._endpoint.key_advice()) from None
        try:
            return self._read(reply, list(tokens), start)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ModelUnusable(
                f"{self.url} did not score the tokens that it was sent. A surrogate needs vLLM or "
                "SGLang; other servers accept the request and ignore it."
            ) from None


class VllmScorer(ServedScorer):
    path = "/v1/completions"

    def _body(self, tokens: list[int], start: int) -> Json:
        return {"model": self._model, "prompt": tokens, "max_tokens": 1, "prompt_logprobs": 1}

    def _read(self, reply: Json, tokens: list[int], start: int) -> list[TokenScore]:
        positions = reply["choices"][0]["prompt_logprobs"]
        scores = []
        for token, position in zip(tokens[start:], positions[start:], strict=True):
            known = {int(key): float(each["logprob"]) for key, each in position.items()}
            likeliest = max(known, key=known.__getitem__)
            scores.append(TokenScore(known[token], likeliest, known[likeliest]))
        return scores


class SglangScorer(ServedScorer):
    path = "/generate"

    def _body(self, tokens: list[int], start: int) -> Json:
        return {
            "input_ids": tokens,
            "sampling_params": {"max_new_tokens": 0, "temperature": 0},
            "return_logprob": True,
            "logprob_start_len": start - 1,  # the first value is always null
            "top_logprobs_num": 1,
        }

    def _read(self, reply: Json, tokens: list[int], start: int) -> list[TokenScore]:
        given, tops = (reply["meta_info"][f"input_{k}_logprobs"][1:] for k in ("token", "top"))
        if [each[1] for each in given] != tokens[start:]:
            raise ValueError("other tokens were scored")
        return [
            TokenScore(max(float(each[0]), _LOWEST), int(top[0][1]), float(top[0][0]))
            for each, top in zip(given, tops, strict=True)
        ]


SERVERS: dict[str, type[ServedScorer]] = {"vllm": VllmScorer, "sglang": SglangScorer}
