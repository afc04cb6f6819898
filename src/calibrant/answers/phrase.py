"""A piece of text, with each reading of it that the rules need, made once and only if asked for."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, Generic, TypeVar

from calibrant.answers import dates, formulas, options, quantities
from calibrant.answers.colour import uncoloured
from calibrant.answers.refusal import is_refusal
from calibrant.answers.words import MONTHS, forget_words, normalise, word_set

T = TypeVar("T")

FUNCTION_WORDS = word_set(
    "of in on at to for by with from and or as is are was were be been being it its this that "
    "these those he she they his her their him them which who whom what when where how why do "
    "does did has have had will would can could also there than then into but so if you your we "
    "our me my about answer called named known"
)
DENIALS = word_set("not never no neither nor non isn't wasn't aren't weren't doesn't didn't cannot")
_SMALL_TALK = FUNCTION_WORDS | word_set(
    "i am us good great interesting tricky fun classic question one sure okay ok well hmm ah oh "
    "certainly course let think see step here break down solve"
)
_MONTHS = frozenset(MONTHS)
_NOTHING: frozenset[str] = frozenset()
_NUMBER = re.compile(r" ([-\d]\S*+)")
_SYMBOL = re.compile(r"[\d\\^√π=<>≤≥+]")
_SENTENCE_END = re.compile(r"(?<=[^\sA-Z.]{3}|[\d)\"”*]{2}.(?<![A-Z]))[.!?][\"”*]{0,3}\s|\n\s*\n")
_CAPITALISED = re.compile(r"(?<![\w'’])[^\W_a-z][\w'’.,]*+")


class lazy(Generic[T]):
    """`functools.cached_property` without the lock that makes it slow before Python 3.12."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: object, _: type) -> T:
        setattr(instance, self.compute.__name__, value := self.compute(instance))
        return value


class Phrase:
    def __init__(self, text: str) -> None:
        if "\x1b" in text:
            text = uncoloured(text)
        self.has_symbols = _SYMBOL.search(text) is not None
        self.text = text = formulas.untypeset(text) if self.has_symbols else text
        spelt = dates.spell_out(quantities.spell_out(text)) if self.has_symbols else text
        self.spaced = spaced = normalise(spelt)
        self.words = words = spaced.split()
        every = frozenset(words)
        self.content = (
            every if every.isdisjoint(FUNCTION_WORDS) else every - FUNCTION_WORDS or every
        )
        numbers = _NUMBER.findall(spaced)
        self.numbers = frozenset(numbers) if numbers else _NOTHING
        is_brief = len(spaced) < 4 or (len(spaced) < 11 and spaced[1:6] in ("optio", "choic"))
        self.letter = options.lone_letter(text) if is_brief else None

    @lazy
    def names(self) -> frozenset[str]:
        """The words that are capitalised or are numbers."""
        return self.content.intersection(
            normalise(" ".join(_CAPITALISED.findall(self.text))).split()
        )

    @lazy
    def quantity(self) -> quantities.Quantity | None:
        return quantities.lone_quantity(self.spaced) if self.numbers else None

    @lazy
    def date(self) -> dates.Date | None:
        has_month = self.numbers and not _MONTHS.isdisjoint(self.words)
        return dates.lone_date(self.spaced) if has_month else None

    @lazy
    def formula(self) -> str | None:
        return formulas.formula(self.text) if self.has_symbols and not self.date else None

    @lazy
    def is_refusal(self) -> bool:
        return is_refusal(self.text)

    @lazy
    def is_negative(self) -> bool:
        return not DENIALS.isdisjoint(self.words)

    @lazy
    def lead(self) -> "Phrase":
        """The first sentence, where a long answer commits itself."""
        if len(self.words) < 3:
            return self
        start = 0
        for end in islice(_SENTENCE_END.finditer(self.text), 3):
            sentence = Phrase(self.text[start : end.start()])
            if not sentence.content <= _SMALL_TALK:
                return sentence
            start = end.end()
        return Phrase(self.text[start:]) if start else self


_remembered = lru_cache(maxsize=1 << 15)(Phrase)


def phrase(text: str) -> Phrase:
    return _remembered(text) if len(text) < 2000 else Phrase(text)


def forget_phrases() -> None:
    """Free what is remembered, up to 100 MB, where the texts so far will not come again."""
    _remembered.cache_clear()
    forget_words()
