"""Dates, as people write them and as spreadsheets save them."""

import datetime
import re
from typing import NamedTuple

from calibrant.answers.words import MONTHS

_MONTH = "|".join(MONTHS)
_DAY = r"(?:[12]\d|3[01]|[1-9])"
_DATE = re.compile(
    rf" (?:(?P<before>{_DAY}) (?:of )?)?(?P<month>{_MONTH})(?= )"
    rf"(?(before)|(?: (?P<after>{_DAY})(?= ))?)(?: (?:of )?(?P<year>\d{{3,4}})(?= ))?"
    r"| (?P<alone>1\d{3}|20\d\d)(?= )"
)
_NUMERIC_DATE = re.compile(
    r"(?<![\d/.-])(?:(\d{4})[-/](\d\d?)[-/](\d\d?)|(\d\d?)[/.-](\d\d?)[/.-](\d{4}))(?![\d/-])"
)
_JOINED_DIGITS = re.compile(r"\d[-–/.]\d")
_YEARS = re.compile(r"(?<![\d/.-])(1\d|20)(\d\d)[-–](\d\d)(?![\d/-])")
_SERIAL = re.compile(r"([1-9]\d{3,4})(?:\.\d++)?")
_SERIAL_ZERO = datetime.date(1899, 12, 30)
_SHORT_DATE = re.compile(
    r"(?:(?P<first>\d\d?)[/.-](?P<second>\d\d?)(?:[/-]|\.(?=\d{4}))"
    rf"|(?:(?P<day>\d\d?)-)?(?P<month>{'|'.join(month[:3] for month in MONTHS)})-)"
    r"(?P<year>\d{4}|\d\d)(?: 00?:00(?::00)?)?\.?"
)


class Date(NamedTuple):
    year: str | None
    month: str | None
    day: str | None

    @property
    def detail(self) -> int:
        return 3 - self.count(None)

    def shared(self, other: "Date") -> int:
        """How many parts both give, or 0 if they differ in any."""
        both = [mine == theirs for mine, theirs in zip(self, other, strict=True) if mine and theirs]
        return len(both) if all(both) else 0


def spell_out(text: str) -> str:
    """With 1969-07-20 as 20 july 1969, and 1939-45 as 1939-1945.

    04/07/1776 could be two dates, so it is left for `readings`.
    """
    if not _JOINED_DIGITS.search(text):
        return text
    return _YEARS.sub(_in_full, _NUMERIC_DATE.sub(_spelled, text))


def _in_full(years: re.Match[str]) -> str:
    century, first, last = years.groups()
    return f"{century}{first}-{century}{last}" if last > first else years[0]


def _spelled(found: re.Match[str]) -> str:
    if found[1]:
        year, month, day = map(int, found.group(1, 2, 3))
    else:
        (month, day), year = sorted(map(int, found.group(4, 5))), int(found[6])
    readable = 1 <= month <= 12 and (found[1] or day > 12 or day == month)
    return f"{day} {MONTHS[month - 1]} {year}" if readable else found[0]


def dates(spaced: str) -> list[Date]:
    """Every date in normalised text, down to a year alone."""
    found = [
        Date(year or alone or None, month or None, before or after or None)
        for before, month, after, year, alone in _DATE.findall(spaced)
    ]
    return [date for date in found if date != (None, "may", None) or spaced == " may "]


def lone_date(spaced: str) -> Date | None:
    """The date that normalised text states, if it states nothing else."""
    found = dates(spaced)
    if len(found) != 1 or not found[0].month or found[0].detail < 2:
        return None
    return found[0] if len(_DATE.sub("", spaced).split()) <= 1 else None


def readings(text: str) -> list[Date]:
    """Each date that a spreadsheet may mean by 25404, 4/7/69 or Jul-69."""
    if serial := _SERIAL.fullmatch(text):
        date = _SERIAL_ZERO + datetime.timedelta(int(serial[1]))
        return [Date(str(date.year), MONTHS[date.month - 1], str(date.day))]
    found = _SHORT_DATE.fullmatch(text.lower())
    if not found:
        return []
    years = (
        [found["year"]] if len(found["year"]) == 4 else [c + found["year"] for c in ("19", "20")]
    )
    if found["month"]:
        month = next(month for month in MONTHS if month.startswith(found["month"]))
        return [Date(year, month, found["day"] and found["day"].lstrip("0")) for year in years]
    a, b = int(found["first"]), int(found["second"])
    return [
        Date(year, MONTHS[month - 1], str(day))
        for year in years
        for month, day in ((a, b), (b, a))
        if 1 <= month <= 12 and 1 <= day <= 31
    ]
