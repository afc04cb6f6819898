"""Text as a sequence of comparable words."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_TOKEN = re.compile(
    r"[^\W\d_]++(?:\+\+|(?<=\b[a-g])#|(?<=\b[a-o])\+(?!\w))?"
    r"|(?:(?<![\w)%.-])-\$?)?(?:\d{1,3}+(?:,\d{3}(?!\d))++|\d++|(?<![\w.])(?=\.\d))(?:\.\d++)?+"
    r"(?:e[-+]?\d{1,3}+\b|(?:st|nd|rd|th|s)\b)?|[%$€£¥]"
)
_INITIALISM = re.compile(r"\b(?:[a-z]\.){2,8}+")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_FOLDED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "\u0131": "i", "þ": "th"}
    | {"’": "'", "\u2018": "'", "−": "-", "–": "-", "—": " - ", "\u2044": "/"}
)
_APOSTROPHE = re.compile(r"'s\b|(?<=[a-z])'(?=[a-z])")


def _numbered(names: str, start: int, step: int = 1) -> dict[str, str]:
    return {name: str(start + at * step) for at, name in enumerate(names.split())}


_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_NUMBER_WORDS = (
    _numbered("zero one two three four five six seven eight nine ten eleven twelve", 0)
    | _numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
    | _numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1)
    | _numbered("twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth", 12)
    | _numbered("nineteenth twentieth", 19)
    | _numbered("ii iii iv", 2)
    | _numbered("vi vii viii ix", 6)
    | _numbered("xi xii xiii xiv xv xvi xvii xviii xix xx", 11)
    | _TENS
)
_ARTICLES = frozenset(("a", "an", "the"))


def fold(text: str) -> str:
    """Without letter case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_FOLDED)
    return _UNSPACED.sub(r" \g<0> ", plain)


def words(text: str) -> list[str]:
    text = fold(text)
    return [w for w in _TOKEN.findall(text) if w not in _ARTICLES] or text.split()
