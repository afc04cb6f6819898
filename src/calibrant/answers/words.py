"""Text as a sequence of comparable words."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_TOKEN = re.compile(
    r"(?!ww)(?:[a-z]{1,3}+\d++(?![.,]\d)){1,8}+[a-z]{0,2}+\b"  # h2o, b12
    r"|[^\W\d_](?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e](?<!\d))*+"
    r"(?:\+\+|(?<=\b[a-g])#|(?<=\b[abo])[+-](?!\w))?"
    r"|(?:(?<![\w)%.-])-)?(?:\d{1,3}+(?:,\d{3}(?!\d))++|\d++|(?<![\w.])(?=\.\d))(?:\.\d++)?+"
    r"(?:e[-+]?\d{1,2}+\b|(?:st|nd|rd|th|s)\b)?|[%$€£¥&]"
)
_INITIALISM = re.compile(r"(?<![\w.])(?:[a-z]\.){1,8}[a-z]\b")
_APOSTROPHE = re.compile(r"(?<!\d)'s\b|(?<=\w)'(?=[a-z])")
_LOST_SPACE = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_POWER = re.compile(r"(?<=[ms])\^(?=[23])")
_GROUPED = re.compile(r"\d{1,3}(?:\s\d{3})++\.?")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_RAISED = re.compile("[⁻⁰¹²³⁴-⁹]+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_FOLDED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "\u0131": "i", "þ": "th"}
    | {"’": "'", "\u2018": "'", "−": "-", "–": "-", "—": " - ", "\u2044": "/"}
)


def _numbered(names: str, start: int, step: int = 1) -> dict[str, int]:
    return {name: start + at * step for at, name in enumerate(names.split())}


def word_set(names: str) -> frozenset[str]:
    """The comparable form of each word in a list."""
    return frozenset(word for name in names.split() for word in normalise(name).split())


_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_SCALES |= {"billion": 10**9, "bn": 10**9, "trillion": 10**12}
_NUMBER_WORDS = (
    _numbered("zero one two three four five six seven eight nine ten eleven twelve", 0)
    | _numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
    | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
    | _numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1)
    | _numbered("twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth", 12)
    | _numbered("nineteenth twentieth", 19)
)
_ROMAN = (
    _numbered("ii iii iv", 2)
    | _numbered("vi vii viii ix", 6)
    | _numbered("xi xii xiii xiv xv xvi xvii xviii xix xx", 11)
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_SPELLED = "\0"
"""Marks a number word until it is known whether it joins its neighbours."""
_REWRITTEN = (
    {"a": "", "an": "", "the": "", "&": "and", "percent": "%", "mars": "mars", "sept": MONTHS[8]}
    | {"st": "saint", "mt": "mount", "jr": "junior", "sr": "senior", "dr": "doctor", "vs": "versus"}
    | {"bce": "bc", "ce": "ad", "grey": "gray", "men": "man", "women": "woman", "feet": "foot"}
    | {"children": "child", "teeth": "tooth", "mice": "mouse", "geese": "goose", "does": "does"}
    | {"wwi": "world war 1", "wwii": "world war 2", "ww": "world war"}
    | {"lettera": "a"}  # the A of "vitamin A", which is no article
    | {"yrs": "year"}
    | {"once": "1", "twice": "2", "usa": "united state", "uk": "united kingdom"}
    | {month[:3]: month for month in MONTHS}
    | {name: str(value) for name, value in _ROMAN.items()}
    | {name: _SPELLED + name for name in (*_NUMBER_WORDS, *_SCALES)}
)
_ENDINGS = re.compile(
    r"(?:(?<=...)(?P<y>ies|ie)|(?<=...[sxzo])es|(?<=..[cs]h)es|(?<=..[^sui])s|(?<=...[sxzo])e"
    r"|(?<=..[cs]h)e)$"
)
_INFLECTED = ("s", "ie", "se", "xe", "ze", "oe", "he")
_BRITISH = re.compile(r"(?<=...)our$|(?<=..[tb])re$|(?<=...[iy])s(?=ation$|ed$|ing$|$)|ph")
_AMERICAN = {"our": "or", "re": "er", "s": "z", "ph": "f"}
_LIGATURE = re.compile(r"[ao]e(?=[cdmst][a-z]{2})")  # haemoglobin, oesophagus
_SPELLED_RUN = re.compile(
    rf"(?:(?<= )-?\d{{1,15}}+(?:\.\d{{1,9}}+)? (?={_SPELLED}(?:{'|'.join(_SCALES)})))?"
    rf"{_SPELLED}\w++(?:(?:(?<=hundred) and|(?<=thousand) and)? {_SPELLED}\w++){{0,15}}+"
)
_LETTER_A = re.compile(r"(?i:\b(vitamin|hepatitis|type|group|class|plan|grade|series?)) (?:A\b|a$)")
_PLAIN_NAME = re.compile(r"(?=[A-Z])(?:(?!(?i:.?(?:ph|ae|oe)))[A-Za-z][a-z]++(?: |$))++")
_RESPELT = {*_REWRITTEN, "yes", "no", "true", "false", "option", "choice"} - {"the"}
_REGNAL_ONE = re.compile(r" (world war|part|chapter|type|phase|act) i ")


def fold(text: str) -> str:
    """Without letter case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    text = _FRACTION.sub(r" \g<0>", _RAISED.sub(r"^\g<0>", text))
    # In pieces, because normalising a long run of combining marks takes quadratic time.
    pieces = (unicodedata.normalize("NFKD", text[at : at + 64]) for at in range(0, len(text), 64))
    plain = _ACCENT.sub("", "".join(pieces)).casefold().translate(_FOLDED)
    return _UNSPACED.sub(r" \g<0> ", plain)


def normalise(text: str) -> str:
    """The words, each between spaces, so that `in` finds a phrase and never part of a word.

    >>> normalise("The twenty-one Colours of Röntgen")
    ' 21 color of rontgen '
    """
    if text[:1].isdigit() and _GROUPED.fullmatch(text):
        text = "".join(text.split())
    if " A" in text or text.endswith(" a"):
        text = _LETTER_A.sub(r"\1 lettera", text)
    spaced = " " + "".join(map(_chunk_words, text.split()))
    if _SPELLED in spaced:
        spaced = _SPELLED_RUN.sub(_join_number_words, spaced)
    if spaced == " us " and "U" in text and "S" in text:
        return " united state "
    return _REGNAL_ONE.sub(r" \1 1 ", spaced) if " i " in spaced else spaced


@lru_cache(maxsize=1 << 15)
def beginnings(text: str) -> tuple[str, ...] | None:
    """How each word of a plain name begins, found without the cost of normalising it.

    >>> beginnings("Bay of Bengal"), beginnings("St Louis"), beginnings("R2-D2")
    ((' ba', ' of', ' be'), None, None)
    """
    words = text.lower().split()
    if _PLAIN_NAME.fullmatch(text) and _RESPELT.isdisjoint(words):
        return tuple([" " + word[:2] for word in words])
    return None


@lru_cache(maxsize=1 << 17)
def _chunk_words(chunk: str) -> str:
    """The words in a stretch with no space in it, each with a space after it."""
    if chunk.isalpha() and chunk.isascii() and (chunk.istitle() or chunk.islower()):
        word = _word(chunk.lower())
        return word and word + " "
    if chunk[0].islower() and not chunk.islower():
        chunk = _LOST_SPACE.sub(" ", chunk, 1)
    text = fold(chunk)
    if (bare := text.strip('.,"()*!?:')).isalpha() or (bare.isdecimal() and text[0].isdecimal()):
        word = _word(bare)
        return word and word + " "
    if "'" in text:
        text = _APOSTROPHE.sub("", text)
    if "." in text[:-1]:
        text = _INITIALISM.sub(lambda found: found[0].replace(".", ""), text)
    found = map(_word, _TOKEN.findall(_POWER.sub("", text).replace("-$", "$-")))
    return "".join([word + " " for word in found if word])


def _word(token: str) -> str:
    if token in _REWRITTEN:
        return _REWRITTEN[token]
    if token[0].isdecimal() or token[0] in "-.":
        return _numeral(token)
    if not token.isalpha():
        return token
    if token.endswith(_INFLECTED) and (ending := _ENDINGS.search(token, max(len(token) - 3, 0))):
        token = token[: ending.start()] + ("y" if ending["y"] else "")
    if "ae" in token or "oe" in token:
        token = _LIGATURE.sub("e", token)
    if "ph" in token or token.endswith(("our", "re", "s", "sation", "sed", "sing")):
        return _BRITISH.sub(lambda found: _AMERICAN[found[0]], token)
    return token


def _numeral(token: str) -> str:
    """One spelling for each value: 1,000.0 and 1e3 are 1000. The 1960s are the 60s."""
    if token.isascii() and token.isdecimal():
        return token.lstrip("0") or "0"
    if token.startswith(("0,", "-0,")) and "." not in token:  # no count of thousands starts so
        token = token.replace(",", ".", 1)
    digits = token.rstrip("stndrh").replace(",", "")
    plain = format(Decimal(digits), "f")
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    return re.sub(r"^19(?=\d0$)", "", plain) + "s" if token.endswith("s") else plain


def _join_number_words(run: re.Match[str]) -> str:
    """Reads "two hundred and six" as one number, and "one two" as two."""
    numbers: list[Decimal] = []
    total, group, room = Decimal(0), Decimal(0), 0
    for name in run[0].replace(_SPELLED, "").split():
        if name in _SCALES:
            group, room = (group or 1) * Decimal(_SCALES[name]), _SCALES[name]
            if room >= 1000:
                total, group = total + group, Decimal(0)
        elif name != "and":
            value = Decimal(_NUMBER_WORDS.get(name, name))
            if room and not 0 < value < room:
                numbers.append(total + group)
                total = group = Decimal(0)
            group, room = group + value, 10 if value >= 20 else 1
    return " ".join(_numeral(str(number)) for number in (*numbers, total + group))
