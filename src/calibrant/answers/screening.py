"""Most questions, and most aliases, have no word in common with the answer.

Two spellings of a word begin alike, so a glance at how words begin spares reading those texts.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase, digits

from calibrant.answers.phrase import FUNCTION_WORDS, Phrase, lazy
from calibrant.answers.quantities import ROUGHLY
from calibrant.answers.words import (
    LOST_SPACE,
    MONTHS,
    REWRITTEN,
    fold,
    respelt,
    with_lost_space,
    without_aside,
    without_stops,
)

_LONGEST_ANSWER = 12
"""In words. A longer one has something in common with nearly every name."""
_KEPT = {each: each for each in ascii_lowercase + "\0#"}
_KEPT |= dict.fromkeys(digits, "0") | dict.fromkeys("\n\\^=<>+$%", "+")
_OUTLINE = bytes(ord(_KEPT.get(chr(code), " ")) for code in range(256))
_DOTTED = re.compile(r"\.[a-z]\b")


def _other_spellings() -> dict[str, list[str]]:
    """The words that `normalise` makes of ones that begin otherwise, as saint of St."""
    spellings = defaultdict(list, united=[" us"], state=[" us"])
    for written, read in REWRITTEN.items():
        for word in read.split():
            if word[:3] != written[:3]:
                spellings[word].append(" " + written)
    return dict(spellings)


_OTHER_SPELLINGS = _other_spellings()
_ARTICLES = ("a", "an", "the")
_OPENS_A_VALUE = frozenset(
    (
        *("yes", "no", "true", "false", "option", "choice", "minus", "negative", "ad"),
        *(*FUNCTION_WORDS, *ROUGHLY, *MONTHS, *REWRITTEN),
    )
)


def _outline(text: str) -> str:
    """Each word after a space, at far less cost than `normalise`. Digits are 0, symbols +."""
    if LOST_SPACE.search(text):
        text = re.sub(r"\S+", lambda chunk: with_lost_space(chunk[0]), text)
    folded = fold(" " + text)
    if "." in folded and _DOTTED.search(folded):
        folded = without_stops(folded)
    return respelt(folded.encode("ascii", "replace").translate(_OUTLINE, b"'").decode())


def worth_reading(answer: Phrase, golds: Sequence[str]) -> Sequence[str]:
    """Without the gold answers that the rules would surely find different.

    >>> worth_reading(Phrase("Norway"), ["Sweden", "Kingdom of Norway", "1905"])
    ['Kingdom of Norway', '1905']
    """
    words = answer.words
    if answer.numbers or answer.has_symbols or answer.letter or len(words) > _LONGEST_ANSWER:
        return golds
    outlines = _outline("\0 ".join(golds)).split("\0")
    if len(outlines) != len(golds) or not answer.spaced.isascii():
        return golds
    starts = [answer.spaced[:3]] if words else []
    for word in answer.content:
        starts.append(" " + word[:2])
        if word in _OTHER_SPELLINGS:
            starts += _OTHER_SPELLINGS[word]
    kept = []
    for gold, outline in zip(golds, outlines, strict=False):
        for start in starts:
            if start in outline:
                kept.append(gold)
                break
        else:
            name = gold.strip()
            if _needs_no_shared_word(answer, name, outline) or (
                name[-1] == ")"
                and _needs_no_shared_word(answer, bare := without_aside(name), _outline(bare))
            ):
                kept.append(gold)
    return kept


def _needs_no_shared_word(answer: Phrase, gold: str, outline: str) -> bool:
    """Whether it may be a value, a letter, initials or a description, which have other rules."""
    words = outline.split()
    if len(words) > 1 and words[0] in _ARTICLES and not gold.startswith(("A,", "A and")):
        del words[0]
    if not words or "+" in outline:
        return True
    first = words[0]
    if len(first) < 2 or first in _OPENS_A_VALUE or not first.isalpha():
        return True
    if len(words) == 1 and gold.isupper():
        return " " + first[0] in answer.spaced
    if len(answer.words) == 1 and answer.text.isupper() and answer.spaced[:2] in outline:
        return True
    return len(words) + len(answer.words) > 5 and gold[1:].islower()


class Question:
    def __init__(self, text: str) -> None:
        self.text = text

    @lazy
    def read(self) -> Phrase:
        return Phrase(self.text)

    @lazy
    def outline(self) -> str:
        return _outline(self.text).replace("+", " ").replace("0", " ")

    def lacks(self, words: frozenset[str]) -> frozenset[str]:
        """Those of `words` that do not merely repeat the question."""
        outline = self.outline
        for word in words:
            is_plain = word.isalpha() and word.isascii() and word not in _OTHER_SPELLINGS
            if not is_plain or " " + word[:3] in outline:
                return words - self.read.content
        return words


read_question = lru_cache(maxsize=4096)(Question)
