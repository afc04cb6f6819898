"""Text to tokens and back, for a model whose weights may be elsewhere."""

from typing import Any

from calibrant.models.local.chat import Chat

Span = tuple[int, int]


class Text:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.chat = Chat(tokenizer)
        # Some tokenizers add or strip a space at the start of a text, so text follows an anchor.
        self._anchor = self.chat.encode("\n")

    def locate(self, text: str) -> tuple[list[int], list[Span]]:
        """Its tokens as the middle of a text, and the characters that each one spells."""
        tokens: list[int] = []
        spans: list[Span] = []
        offset = 0
        defused = self.chat.defuse(text).encode(errors="replace").decode()
        for part in defused.split(self.chat.seam):
            encoded, skipped, shift = self._encode(f"\n{part}"), len(self._anchor), offset - 1
            if encoded["input_ids"][:skipped] != self._anchor:
                encoded, skipped, shift = self._encode(part), 0, offset
            tokens += encoded["input_ids"][skipped:]
            spans += [(a + shift, b + shift) for a, b in encoded["offset_mapping"][skipped:]]
            offset += len(part)
        return tokens, spans

    def spell(self, *tokens: int) -> str:
        anchor, whole = self._tokenizer.batch_decode(
            [self._anchor, [*self._anchor, *tokens]], clean_up_tokenization_spaces=False
        )
        return str(whole[len(anchor) :])

    def _encode(self, text: str) -> Any:
        return self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
