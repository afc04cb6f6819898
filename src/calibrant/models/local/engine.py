"""Answering a batch of requests with one loaded model."""

import hashlib
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from calibrant.models.local.chat import Chat
from calibrant.models.local.form import form_of
from calibrant.models.local.loading import Loaded
from calibrant.models.local.passes import Logprobs, OneByOne, TokenTree, can_pack
from calibrant.models.local.reply import Reply, Rules, Steps
from calibrant.models.local.vocabulary import Vocabulary
from calibrant.models.protocol import Completion, Request, RequestFailed
from calibrant.models.scoring import shared_length

Outcome = Completion | RequestFailed


class Engine:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.chat = Chat(loaded.tokenizer)
        self._vocabulary = Vocabulary(loaded, self.chat)
        self._rules = Rules(self._vocabulary)
        self._packs = can_pack(loaded)

    def complete(self, requests: Sequence[Request]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        prompts = {}
        for at, request in enumerate(requests):
            try:
                prompts[at] = self._prompt(request)
            except RequestFailed as failure:
                outcomes[at] = failure
        for group in self._groups(prompts):
            outcomes |= self._run({at: self._answer(requests[at], prompts[at]) for at in group})
        return [outcomes[at] for at in range(len(requests))]

    def _prompt(self, request: Request) -> list[int]:
        if request.max_tokens < 1 or not (request.temperature or 0) >= 0:
            raise RequestFailed("max_tokens must be at least 1, and the temperature at least 0.")
        prompt = self.chat.prompt(request.messages, request.tools)
        if (window := self.loaded.window) and len(prompt) + request.max_tokens > window:
            raise RequestFailed(
                f"A prompt of {len(prompt):,} tokens and a reply of up to {request.max_tokens:,} "
                f"do not fit in the model's {window:,}. Shorten one of them."
            )
        return prompt

    def _groups(self, prompts: Mapping[int, list[int]]) -> Iterator[list[int]]:
        """Like prompts together, in trees small enough that attention stays the lesser cost."""
        limit = max(2048, 3 * self.loaded.config.hidden_size) if self._packs else -1
        group: list[int] = []
        size = 0
        for at in sorted(prompts, key=prompts.__getitem__):
            prompt = prompts[at]
            if group:
                size += len(prompt) - shared_length([prompts[group[-1]], prompt])
                if size > limit:
                    yield group
                    group, size = [], 0
            group.append(at)
        if group:
            yield group

    def _run(self, writers: Mapping[int, Steps[Completion]]) -> dict[int, Outcome]:
        passes = TokenTree(self.loaded) if self._packs else OneByOne(self.loaded)
        outcomes: dict[int, Outcome] = {}
        given: dict[int, Logprobs | None] = dict.fromkeys(writers)
        while True:
            asked = {}
            for at, rows in given.items():
                if rows is not None and np.isnan(rows[:, 0]).any():
                    outcomes[at] = RequestFailed("The logits overflowed. Use float32.")
                    continue
                try:
                    asked[at] = next(writers[at]) if rows is None else writers[at].send(rows)
                except StopIteration as done:
                    outcomes[at] = done.value
            if not asked:
                return outcomes
            logprobs = passes.next_logprobs([one for some in asked.values() for one in some])
            ends = np.cumsum([len(some) for some in asked.values()])
            given = dict(zip(asked, np.split(logprobs, ends[:-1]), strict=True))

    def _answer(self, request: Request, prompt: list[int]) -> Steps[Completion]:
        started = time.time()
        temperature = 1.0 if request.temperature is None else request.temperature
        reply = Reply(
            prompt,
            self._rules,
            max_tokens=request.max_tokens,
            temperature=temperature,
            rng=_generator(request.seed, prompt),
        )
        first, candidates = None, {}
        if request.candidates:
            (first,) = yield [prompt]
            candidates = {word: self._probability(word, first) for word in request.candidates}
        form = form_of(request.schema) if request.schema else None
        yield from reply.fill(form) if form else reply.write_freely(first)
        pieces = self._vocabulary.pieces(reply.tokens, reply.logprobs)
        return Completion(
            text="".join(piece.text for piece in pieces),
            model=f"{self.loaded.name}@{self.loaded.revision}",
            served_by="transformers",
            stop=reply.stop,
            tokens=tuple(pieces) if request.logprobs else None,
            candidates=candidates,
            sent={
                "temperature": temperature,
                "max_tokens": request.max_tokens,
                "seed": request.seed,
                "schema": request.schema if form else None,
                "device": self.loaded.device,
                "precision": self.loaded.precision,
                "template_sha256": self.chat.template_sha256,
            },
            deviations=self._deviations(request, constrained=form is not None),
            started=started,
            seconds=time.time() - started,
            input_tokens=len(prompt),
            output_tokens=len(reply.tokens),
        )

    def _probability(self, word: str, row: Logprobs) -> float | None:
        tokens = self._vocabulary.spellings(word)
        return min(1.0, float(np.exp(row[tokens].astype(float)).sum())) if tokens else None

    def _deviations(self, request: Request, *, constrained: bool) -> dict[str, str]:
        deviations = {}
        if request.schema and not constrained:
            deviations["schema"] = "not enforced: it is not a flat object of supported fields"
        if request.tools:
            deviations["tools"] = "ignored by the chat template"
            with suppress(RequestFailed):
                if self.chat.shows_tools(request.messages, request.tools):
                    deviations["tools"] = "shown to the model, but its calls are left in the text"
        return deviations


def _generator(seed: int | None, prompt: list[int]) -> np.random.Generator:
    """The prompt is part of the seed, so that questions given one seed draw independently."""
    if seed is None:
        return np.random.default_rng()
    return np.random.default_rng(list(hashlib.sha256(f"{seed}/{prompt}".encode()).digest()))
