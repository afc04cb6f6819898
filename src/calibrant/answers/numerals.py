"""One spelling for each number, whether it is written in digits or in words."""

import re
from decimal import Decimal
from functools import lru_cache


def _numbered(names: str, start: int, step: int = 1) -> dict[str, int]:
    return {name: start + at * step for at, name in enumerate(names.split())}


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
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {("", "x", "xx", "xxx", "xl", "l")[n // 10] + _UNITS[n % 10]: n for n in range(1, 60)}
_ALSO_WORDS = ("i", "v", "x", "l", "xl", "li", "liv", "lv", "lix", "xxx")
SPELLED = "\0"
"""Marks a number word until it is known whether it joins its neighbours."""
NUMBER_NAMES = {name: str(n) for name, n in _ROMAN.items() if name not in _ALSO_WORDS} | {
    name: SPELLED + name for name in (*_NUMBER_WORDS, *_SCALES)
}
_RUN = re.compile(
    rf" (?:-?\d{{1,15}}+(?:\.\d{{1,9}}+)?(?= and half | {SPELLED}(?:{'|'.join(_SCALES)}))"
    rf"|{SPELLED}\w++)"
    rf"(?:(?:(?<=hundred) and|(?<=thousand) and| point)? {SPELLED}\w++| and half\b){{0,15}}+"
)
_REGNAL = re.compile(
    r" (world war|part|chapter|type|fas|act|henry|elizabeth|charle|jame|george|edward|richard"
    r"|william|mary|louiz|filip|napoleon|paul|alexander|nichola|peter|frederick) ([ivx]) "
)
"""Its words are in their comparable forms."""
_CENTURY = re.compile(r"^19(?=\d0$)")


def numeral(token: str) -> str:
    """One spelling for each value: 1,000.0 and 1e3 are 1000. The 1960s are the 60s."""
    if token.isascii() and token.isdecimal():
        return token.lstrip("0") or "0"
    if token.startswith(("0,", "-0,")) and "." not in token:  # no count of thousands starts so
        token = token.replace(",", ".", 1)
    digits = token.rstrip("stndrh").replace(",", "")
    plain = format(Decimal(digits), "f")
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    return _CENTURY.sub("", plain) + "s" if token.endswith("s") else plain


def in_digits(spaced: str) -> str:
    """With each run of marked number words, and the V of Henry V, as a numeral."""
    if SPELLED in spaced or " and half " in spaced:
        spaced = _RUN.sub(lambda run: _joined(run[0]), spaced)
    if " i " in spaced or " v " in spaced or " x " in spaced:
        spaced = _REGNAL.sub(lambda found: f" {found[1]} {_ROMAN[found[2]]} ", spaced)
    return spaced


@lru_cache(maxsize=1 << 10)
def _joined(run: str) -> str:
    """Reads "two hundred and six" as one number, and "one two" as two."""
    numbers: list[Decimal] = []
    total, group, room, place = Decimal(0), Decimal(0), 0, Decimal(1)
    for name in run.replace(SPELLED, "").split():
        if name in _SCALES:
            group, room, place = (group or 1) * Decimal(_SCALES[name]), _SCALES[name], Decimal(1)
            if room >= 1000:
                total, group = total + group, Decimal(0)
        elif name == "half":
            group += Decimal(room if room > 10 else 1) / 2  # a million and a half
        elif name == "point":
            place = Decimal("0.1")
        elif place < 1 and name != "and":
            digits = str(_NUMBER_WORDS[name])
            group += place * Decimal(digits).scaleb(1 - len(digits))
            place /= 10
        elif name != "and":
            value = Decimal(_NUMBER_WORDS.get(name, name))
            if room and not 0 < value < room:
                numbers.append(total + group)
                total = group = Decimal(0)
            group, room = group + value, 10 if value >= 20 else 1
    numbers.append(total + group)
    if len(numbers) == 2 and 13 <= numbers[0] <= 20 and 10 <= numbers[1] < 100:
        numbers = [100 * numbers[0] + numbers[1]]  # nineteen eighty-four
    return "".join([" " + numeral(str(number)) for number in numbers])
