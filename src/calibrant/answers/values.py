"""The rules for a reference that is a date, a formula or a quantity."""

import math
import re
from itertools import chain

from calibrant.answers import dates, formulas, options, quantities
from calibrant.answers.match import Match
from calibrant.answers.phrase import Phrase, phrase
from calibrant.answers.screening import Question
from calibrant.answers.wording import is_denied, is_hedged
from calibrant.answers.words import fold, normalise

_FRACTIONS = {
    normalise(name): f"{top}/{bottom}"
    for name, top, bottom in (
        *(("half", 1, 2), ("one half", 1, 2), ("one third", 1, 3), ("two thirds", 2, 3)),
        *(("a quarter", 1, 4), ("one quarter", 1, 4), ("three quarters", 3, 4)),
    )
}
_BOUND = re.compile(
    r" (?:(?:more|less|fewer|greater) than|at (?:least|most)|up to|between|under|below)"
    r" (?:[$€£] )?(\S+)"
)
_RANGE = re.compile(r"(?<![\d.,])(\d[\d.]*+)(?:[-–]| to )(\d++(?:\.\d++)?)")
_OPERAND = re.compile(r"(?:√|sqrt|frac)[({ ]?\d|\d(?:/\d|\^|\\?pi\b|π)")
_DECIMAL_COMMA = re.compile(r"-?\d++,(?!\d{3}\b)\d++(?: ?[^\d\s,]{1,12}+)?")
_BOTH_SIGNS = ("±", "+/-")
_SENTENCE = re.compile(r"\.\s|\n")
_CONCLUDES = re.compile(r"=|\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)


def compare_values(answer: Phrase, reference: Phrase, question: Question) -> Match | None:
    """None if the reference is none of those."""
    if reference.date:
        return _date(answer, reference.date, question)
    quantity = reference.quantity
    if not quantity and (match := _saved_date(answer, reference)):
        return match
    if quantity and "," in answer.text and _DECIMAL_COMMA.fullmatch(answer.text):
        answer = phrase(answer.text.replace(",", "."))
    if answer.spaced in _FRACTIONS and not answer.has_symbols and not reference.text.isdecimal():
        answer = phrase(_FRACTIONS[answer.spaced]) if quantity or reference.formula else answer
    if reference.formula or (quantity and answer.formula):
        match = _formula(answer, reference)
    elif quantity:
        match = _quantity(answer, quantity, question)
    else:
        return None
    if match.same and answer.text.startswith(_BOTH_SIGNS) != reference.text.startswith(_BOTH_SIGNS):
        return Match("hedged", False, doubtful=True)
    # A year is far likelier to be what it seems than a date's serial number.
    if quantity and not match.same and not _is_year(quantity):
        return _saved_date(answer, reference) or match
    return match


def _formula(answer: Phrase, reference: Phrase) -> Match:
    expected = reference.formula or (reference.quantity.digits if reference.quantity else "")
    given = answer.formula or (answer.quantity.digits if answer.quantity else None)
    if given is None:
        ending = formulas.compact(fold(answer.text[-formulas.MAX_LENGTH :]))
        stated = re.search(rf"(?<![\d^+*/(.-]){re.escape(expected)}(?![\d^+*/)!-]|\.\d)", ending)
        return Match("formula", bool(stated), doubtful=not (stated and ending.endswith(expected)))
    if "=" not in expected:
        given = given.rpartition("=")[2]
    if given == expected:
        return Match("formula", True)
    a, b = formulas.value_of(given), formulas.value_of(expected)
    if a is None or b is None:  # no algebra is done, so they may yet be equal
        return Match("formula", False, doubtful=True)
    if answer.quantity and answer.quantity.dimension == "share":
        a /= 100
    if math.isclose(a, b, rel_tol=1e-9):
        return Match("number", True)
    mine, theirs = (quantities.Quantity(f"{value:.12g}") for value in (a, b))
    rounded = mine.rounds_to(theirs) and "/" in given + expected and "." in given + expected
    return Match("rounded" if rounded else "number", rounded, doubtful=rounded)


def _saved_date(answer: Phrase, reference: Phrase) -> Match | None:
    """Where a spreadsheet may have turned the gold date into 25404 or 4/7/69."""
    if not answer.numbers or not (possible := dates.readings(reference.text)):
        return None
    given = dates.readings(answer.text) if not answer.quantity else []
    if given == possible:
        return Match("date", True)
    given = given or dates.dates(answer.spaced)
    if any(date.shared(each) == each.detail for date in given for each in possible):
        return Match("date", True, doubtful=len(possible) > 1)
    if any(date.month or date.shared(each) for date in given for each in possible):
        return Match("date", False, doubtful=True)
    return None


def _date(answer: Phrase, expected: dates.Date, question: Question) -> Match:
    given = dates.dates(answer.spaced)
    if not any(date.month for date in given) and (possible := dates.readings(answer.text)):
        if any(date.shared(expected) == expected.detail for date in possible):
            return Match("date", True, doubtful=True)
        if not answer.quantity:
            return Match("date", False, doubtful=True)
    if any(date.shared(expected) == expected.detail for date in given):
        return Match("date", True)
    if not all(date.month for date in given) and expected.year in question.read.numbers:
        given = [date for date in given if date.month]
    if given and given[0].shared(expected):
        return Match("part of date", True, doubtful=True)
    near = any(date.year == expected.year for date in given)
    return Match("date", False, doubtful=not given or (near and len(given) > 1))


def _quantity(answer: Phrase, expected: quantities.Quantity, question: Question) -> Match:
    if answer.quantity and answer.quantity.equals(expected):
        return Match("number", True)
    if answer.quantity and len(answer.numbers) > 1:  # in parts, as "1 hour 30 minutes" is
        return Match("number", False, doubtful=not expected.dimension)
    if expected.digits == "0" and answer.spaced == " none ":
        return Match("number", True)
    if answer.letter and (text := options.listed_options(question.text).get(answer.letter)):
        listed = phrase(text).quantity
        return Match("option", bool(listed and listed.equals(expected)))
    given = quantities.quantities(answer.spaced)
    asked = question.read.numbers if len(given) > 1 else ()
    fresh = [each for each in given if each.digits not in asked] or given
    if not any(each.equals(expected) for each in given):
        if any(each.rounds_to(expected) for each in fresh[:2]):
            return Match("rounded", True, doubtful=True)
        if any(a.may_be_thousands_of(expected) or expected.may_be_thousands_of(a) for a in fresh):
            return Match("number", True, doubtful=True)
        in_decade = _is_year(expected) and f"{expected.digits[2]}0s " in answer.spaced
        unsure = in_decade or (not given and len(answer.words) > 3)
        return Match("number", False, doubtful=unsure)
    if _is_year(expected):
        fresh = [each for each in fresh if _is_year(each)] or fresh
    elif expected.dimension:
        fresh = [each for each in fresh if each.dimension == expected.dimension] or fresh
    else:
        fresh = [each for each in fresh if not _is_year(each)] or fresh
    mention = f" {expected.digits} "
    if is_denied(answer, mention):
        return Match("denied", False, doubtful=True)
    if is_hedged(answer, mention) and len({each.dimension for each in fresh}) == 1:
        return Match("hedged", False, doubtful=True)
    if len(answer.words) < 8 and _is_range(answer, expected):
        return Match("hedged", False, doubtful=True)
    if len(fresh) > 1 and not _is_year(expected) and (result := _conclusion(answer)):
        concluded = [each.equals(expected) for each in result]
        return Match("conclusion", concluded[0] or concluded[-1], doubtful=not all(concluded))
    agrees = [each.equals(expected) for each in fresh]
    if _OPERAND.search(answer.text) and len(answer.words) < 8 and not _is_year(expected):
        return Match("formula", False, doubtful=True)
    if all(agrees):
        return Match("number", True)
    if agrees[0]:
        return Match("first number", True, doubtful=len(answer.words) < 12 or _is_year(expected))
    return Match("one of several numbers", any(agrees), doubtful=True)


def _is_range(answer: Phrase, expected: quantities.Quantity) -> bool:
    """As "more than 5" and "5-10" are. A span of years is as often a season or a reign."""
    ranges = (*_BOUND.findall(answer.spaced), *chain.from_iterable(_RANGE.findall(answer.text)))
    return expected.digits in ranges and not _is_year(expected)


def _conclusion(answer: Phrase) -> list[quantities.Quantity]:
    """The numbers in the last sentence that has any, after a worked answer's last "=" or "so"."""
    *working, ending = _CONCLUDES.split(answer.text)
    sentences = _SENTENCE.split(ending)[-3:] if working else []
    found = (quantities.quantities(phrase(each).spaced) for each in reversed(sentences))
    return next(filter(None, found), [])


def _is_year(quantity: quantities.Quantity) -> bool:
    digits = quantity.digits
    return (
        len(digits) == 4
        and digits.isdigit()
        and "1000" < digits < "2100"
        and not quantity.dimension
    )
