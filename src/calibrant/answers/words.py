"""Text as a sequence of comparable words."""

import re
import unicodedata
from functools import lru_cache

from calibrant.answers.numerals import NUMBER_NAMES, in_digits, numeral

_TOKEN = re.compile(
    r"(?!ww)(?:[a-z]{1,3}+\d++(?![.,]\d)){1,8}+[a-z]{0,2}+\b"  # h2o, b12
    r"|[^\W\d_](?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e](?<!\d))*+"
    r"(?:\+\+|(?<=\b[a-g])#|(?<=\b[abo])[+-](?!\w))?"
    r"|(?:(?<![\w)%.-])-)?(?:\d{1,3}+(?:,\d{3}(?!\d))++|\d++|(?<![\w.])(?=\.\d))(?:\.\d++)?+"
    r"(?:e[-+]?\d{1,2}+\b|(?:st|nd|rd|th|s)\b)?|[%$€£¥&]"
)
_INITIALISM = re.compile(r"(?<![\w.])(?:[a-z]\.){1,8}[a-z]\b")
_APOSTROPHE = re.compile(r"(?<!\d)'s\b|(?<=\w)'(?=[a-z])")
LOST_SPACE = re.compile("[A-Z](?<=[a-z]{2}.)[a-z]{2}")
_ASIDE = re.compile(r" \([^()]*+\)$")
_POWER = re.compile(r"(?<=[ms])\^(?=[23])")
_GROUPED = re.compile(r"\d{1,3}(?:\s\d{3})++\.?")
_NOT_ASCII = re.compile("[^\0-\x7f]{1,64}")
"""In pieces, because normalising a long run of combining marks takes quadratic time."""
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_RAISED = re.compile("[⁻⁰¹²³⁴-⁹]+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_FOLDED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "\u0131": "i", "þ": "th"}
    | {"’": "'", "\u2018": "'", "−": "-", "–": "-", "—": " - ", "\u2044": "/"}
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
REWRITTEN = (
    {"a": "", "an": "", "the": "", "&": "and", "percent": "%", "mars": "mars", "sept": MONTHS[8]}
    | {"st": "saint", "mt": "mount", "jr": "junior", "sr": "senior", "dr": "doctor", "vs": "versus"}
    | {"bce": "bc", "ce": "ad", "grey": "gray", "men": "man", "women": "woman", "feet": "foot"}
    | {"children": "child", "teeth": "tooth", "mice": "mouse", "geese": "goose", "does": "does"}
    | {"wwi": "world war 1", "wwii": "world war 2", "ww": "world war"}
    | {"lettera": "a"}  # the A of "vitamin A", which is no article
    | {"yrs": "year"}
    | {"once": "1", "twice": "2", "usa": "united state", "uk": "united kingdom"}
    | {month[:3]: month for month in MONTHS}
    | NUMBER_NAMES
)
_BRITISH = re.compile(r"(?<=...)our$|(?<=..[tb])re$|(?<=...[iy])s(?=ation$|ed$|ing$|$)")
_BRITISH_ENDINGS = ("our", "tre", "bre", "is", "ys", "sation", "sed", "sing")
_AMERICAN = {"our": "or", "re": "er", "s": "z"}
_LIGATURE = re.compile(r"[ao]e(?=[cdmst][a-z]{2})")
_LONE_A = re.compile(r" A\b")
_LETTER_A = re.compile(r"(?i:\b(vitamin|hepatitis|type|group|class|plan|grade|series?)) (?:A\b|a$)")


def fold(text: str) -> str:
    """Without letter case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    return _NOT_ASCII.sub(lambda run: _folded(run[0]), text).lower()


@lru_cache(maxsize=1 << 12)
def _folded(run: str) -> str:
    parts = unicodedata.normalize("NFKD", _FRACTION.sub(r" \g<0>", _RAISED.sub(r"^\g<0>", run)))
    return _UNSPACED.sub(r" \g<0> ", _ACCENT.sub("", parts).casefold().translate(_FOLDED))


def normalise(text: str) -> str:
    """The words, each between spaces, so that `in` finds a phrase and never part of a word.

    >>> normalise("The twenty-one Colours of Röntgen")
    ' 21 color of rontgen '
    """
    if text[:1].isdigit() and _GROUPED.fullmatch(text):
        text = "".join(text.split())
    if (" A" in text and _LONE_A.search(text)) or text[-2:] == " a":
        text = _LETTER_A.sub(r"\1 lettera", text)
    spaced = " " + "".join(map(_chunk_words, text.split()))
    if spaced == " us " and "U" in text and "S" in text:
        return " united state "
    return in_digits(spaced)


def word_set(names: str) -> frozenset[str]:
    """The comparable form of each word in a list."""
    return frozenset(word for name in names.split() for word in normalise(name).split())


@lru_cache(maxsize=1 << 17)
def _chunk_words(chunk: str) -> str:
    """The words in a stretch with no space in it, each with a space after it."""
    text = fold(with_lost_space(chunk))
    if (bare := text.strip('.,"()*!?:')).isalpha() or (bare.isdecimal() and text[0].isdecimal()):
        word = _word(bare)
        return word and word + " "
    if "'" in text:
        text = _APOSTROPHE.sub("", text)
    if "." in text[:-1]:
        text = without_stops(text)
    if "^" in text:
        text = _POWER.sub("", text)
    found = map(_word, _TOKEN.findall(text.replace("-$", "$-")))
    return "".join([word + " " for word in found if word])


def with_lost_space(chunk: str) -> str:
    """With theBeatles as the Beatles."""
    is_mixed = chunk[0].islower() and not chunk.islower()
    return LOST_SPACE.sub(r" \g<0>", chunk, 1) if is_mixed else chunk


def without_aside(text: str) -> str:
    """With Venus (planet) as Venus."""
    return _ASIDE.sub("", text)


def without_stops(folded: str) -> str:
    """With u.s.a as usa."""
    return _INITIALISM.sub(lambda found: found[0].replace(".", ""), folded)


def _word(token: str) -> str:
    if token in REWRITTEN:
        return REWRITTEN[token]
    if not token.isalpha():
        return numeral(token) if token[0].isdecimal() or token[0] in "-." else token
    if token[-1] == "s" and len(token) > 3 and token[-2] not in "sui":
        token = token[:-1]
    if token[-1] == "e" and len(token) > 4:  # what is left of cities, boxes and churches
        if token[-2] == "i":
            token = token[:-2] + "y"
        elif token[-2] in "sxzo" or token[-3:-1] in ("ch", "sh"):
            token = token[:-1]
    if token.endswith(_BRITISH_ENDINGS):
        token = _BRITISH.sub(lambda found: _AMERICAN[found[0]], token)
    return respelt(token)


def respelt(text: str) -> str:
    """With haemoglobin as hemoglobin, and sulphur as sulfur."""
    if "ae" in text or "oe" in text:
        text = _LIGATURE.sub("e", text)
    return text.replace("ph", "f")


forget_words = _chunk_words.cache_clear
