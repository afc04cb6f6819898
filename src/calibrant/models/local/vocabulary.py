"""What each token spells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calibrant.models.local.chat import Chat
from calibrant.models.local.loading import Loaded
from calibrant.models.protocol import Token

Mask = NDArray[np.bool_]

_LONGEST_JOIN = 8


class Vocabulary:
    def __init__(self, loaded: Loaded, chat: Chat) -> None:
        self._tokenizer = tokenizer = loaded.tokenizer
        self._chat = chat
        self.size: int = loaded.network.get_output_embeddings().weight.shape[0]
        ends = loaded.network.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        # Some tokenizers add or strip a space at the start of a text, so text follows an anchor.
        self._anchor = chat.encode("\n")
        self._anchor_length = len(self._decode([self._anchor])[0])

    def encode(self, text: str) -> list[int]:
        """As the middle of a text."""
        text = self._chat.defuse(text)
        tokens, start = self._chat.encode(f"\n{text}"), len(self._anchor)
        return tokens[start:] if tokens[:start] == self._anchor else self._chat.encode(text)

    def pieces(self, tokens: Sequence[int], logprobs: Sequence[float | None]) -> list[Token]:
        """Tokens that spell one character between them are joined, so that no offset splits it."""
        pieces, start = [], 0
        for end in range(1, len(tokens) + 1):
            (text,) = self._spell([tokens[start:end]])
            if not text.endswith("\ufffd") or end == len(tokens) or end - start == _LONGEST_JOIN:
                known = [logprob for logprob in logprobs[start:end] if logprob is not None]
                pieces.append(Token(text, sum(known) if known else None))
                start = end
        return pieces

    @cached_property
    def texts(self) -> list[str]:
        """Empty for control tokens, and for the rows that only pad the output head."""
        texts = self._spell([[token] for token in range(min(self.size, len(self._tokenizer)))])
        for token in self._chat.controls.keys() & range(len(texts)):
            texts[token] = ""
        return texts + [""] * (self.size - len(texts))

    def matching(self, pattern: str) -> Mask:
        matches = map(re.compile(pattern, re.S).fullmatch, self.texts)
        return np.fromiter(map(bool, matches), dtype=bool, count=self.size)

    def spellings(self, word: str) -> list[int]:
        """The tokens that are this word, in any letter case and with any space around it."""
        return self._by_word.get(word.strip().casefold(), [])

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        tokens = defaultdict(list)
        for token, text in enumerate(self.texts):
            if text.strip():
                tokens[text.strip().casefold()].append(token)
        return tokens

    def _spell(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        texts = self._decode([[*self._anchor, *tokens] for tokens in sequences])
        return [text[self._anchor_length :] for text in texts]

    def _decode(self, sequences: list[list[int]]) -> list[str]:
        if self._tokenizer.is_fast:  # several times faster over a whole vocabulary
            backend = self._tokenizer.backend_tokenizer
            return list(backend.decode_batch(sequences, skip_special_tokens=False))
        return list(self._tokenizer.batch_decode(sequences, clean_up_tokenization_spaces=False))
