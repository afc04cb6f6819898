"""The rules that compare an answer with a reference: a gold answer, or another model's."""

import math
import re
from itertools import chain

from calibrant.answers import formulas, options, quantities
from calibrant.answers.match import Match
from calibrant.answers.phrase import Phrase, phrase
from calibrant.answers.wording import compare_wording, is_denied, is_hedged
from calibrant.answers.words import fold, word_set

_POLARITY = dict.fromkeys(word_set("yes true"), True) | dict.fromkeys(word_set("no false"), False)
_VERDICTS = {" correct ": True, " incorrect ": False}
_BOUND = re.compile(
    r" (?:(?:more|less|fewer|greater) than|at (?:least|most)|between|under|below) (?:[$€£] )?(\S+)"
)
_RANGE = re.compile(r"(?<![\d.,])(\d[\d.]*+)(?:[-–]| to )(\d++(?:\.\d++)?)")
_ANYTHING_SAID = re.compile(r"\w|[^\s.,;:!?*_`'\"()\[\]…–—-]")
_OPERAND = re.compile(r"(?:√|sqrt|frac)[({ ]?\d|\d(?:/\d|\^|\\?pi\b|π)")
_DECIMAL_COMMA = re.compile(r"-?\d++,(?!\d{3}\b)\d++(?: ?[^\d\s,]{1,12}+)?")
_SENTENCE = re.compile(r"\.\s|\n")
_CONCLUDES = re.compile(r"=|\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)


def compare(answer: Phrase, reference: Phrase, question: Phrase) -> Match:
    """Whether `answer` says what `reference` does, by the first rule that suits the reference."""
    if (
        not reference.words
        and answer.text.strip(" .").lower() == reference.text.strip(" .").lower()
    ):
        return Match("exact", bool(_ANYTHING_SAID.search(answer.text)))
    if reference.letter and (match := _option(answer, reference.letter, question)):
        return match
    if reference.text[-2:].isupper() and (letters := options.letter_set(reference.text)):
        chosen = options.letter_set(answer.text) or set(options.chosen_letters(answer.text))
        if chosen or answer.text.isupper():
            return Match("option", letters == (chosen or set(answer.text)))
    if len(reference.words) == 1 and reference.words[0] in _POLARITY:
        return _yes_or_no(answer, _POLARITY[reference.words[0]])
    if reference.has_symbols or reference.numbers:
        if "," in answer.text and reference.quantity and _DECIMAL_COMMA.fullmatch(answer.text):
            answer = phrase(answer.text.replace(",", "."))
        if reference.formula or (answer.formula and reference.quantity):
            return _formula(answer, reference)
        if reference.date:
            return _date(answer, reference.date, question)
        if reference.quantity:
            return _quantity(answer, reference.quantity, question)
    return _labelled_option(answer, reference, question) or compare_wording(
        answer, reference, question
    )


def _option(answer: Phrase, letter: str, question: Phrase) -> Match | None:
    if answer.letter:
        return Match("option", answer.letter == letter)
    chosen = options.chosen_letters(answer.text)
    if options.hedges_letters(answer.text[:40]) and not options.leading_letter(answer.text):
        return Match("hedged", False, doubtful=True)
    if chosen:
        return Match("option", chosen[0] == letter, doubtful=len(chosen) > 1)
    if listed := options.listed_options(question.text):
        matches = {
            name: compare_wording(answer, phrase(text), phrase("")) for name, text in listed.items()
        }
        exact = [name for name, match in matches.items() if match.rule == "exact"]
        named = exact or [name for name, match in matches.items() if match.same]
        sure = len(named) == 1 and not matches[named[0]].doubtful
        return Match("option", named == [letter], doubtful=not sure)
    # The letter may be no option at all, as in "vitamin A".
    ends_with_it = answer.text.rstrip(" .*\"'").endswith(f" {letter}")
    if ends_with_it or (letter not in "AI" and letter.lower() in answer.words):
        denied = is_denied(answer, f" {letter.lower()} ") or answer.spaced.endswith(" not ")
        return Match("option", not denied, doubtful=len(answer.words) > 3)
    return Match("option", False, doubtful=True)


def _labelled_option(answer: Phrase, reference: Phrase, question: Phrase) -> Match | None:
    """A letter, against a reference such as "B) Paris" or against an option's text."""
    if not answer.letter:
        return None
    if leading := options.leading_letter(reference.text):
        return Match("option", answer.letter == leading[0])
    if text := options.listed_options(question.text).get(answer.letter):
        return Match("option", phrase(text).spaced == reference.spaced)
    return None


def _yes_or_no(answer: Phrase, expected: bool) -> Match:
    said = [_POLARITY[word] for word in answer.words if word in _POLARITY]
    if answer.spaced in _VERDICTS:
        return Match("yes or no", _VERDICTS[answer.spaced] == expected)
    if not said:
        return Match("yes or no", False, doubtful=True)
    if is_hedged(answer, f" {answer.words[0]} "):
        return Match("hedged", False, doubtful=True)
    if answer.words[0] in _POLARITY:
        return Match("yes or no", said[0] == expected)
    last = next(word for word in reversed(answer.words) if word in _POLARITY)
    verdict = said[-1] != is_denied(answer, f" {last} ")
    return Match("yes or no", verdict == expected, doubtful=answer.words[-1] != last)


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


def _date(answer: Phrase, expected: quantities.Date, question: Phrase) -> Match:
    given = quantities.dates(answer.spaced)
    if any(date.shared(expected) == expected.detail for date in given):
        return Match("date", True)
    if expected.year in question.numbers:
        given = [date for date in given if date.month]
    if given and given[0].shared(expected):
        return Match("part of date", True, doubtful=True)
    near = any(date.year == expected.year for date in given)
    return Match("date", False, doubtful=not given or (near and len(given) > 1))


def _quantity(answer: Phrase, expected: quantities.Quantity, question: Phrase) -> Match:
    if answer.quantity and answer.quantity.equals(expected):
        return Match("number", True)
    if answer.quantity and len(answer.numbers) > 1:  # in parts, as "1 hour 30 minutes" is
        return Match("number", False, doubtful=not expected.dimension)
    if expected.digits == "0" and answer.spaced == " none ":
        return Match("number", True)
    if answer.letter and (match := _labelled_option(answer, phrase(expected.digits), question)):
        return match
    given = quantities.quantities(answer.spaced)
    fresh = [each for each in given if each.digits not in question.numbers] or given
    if not any(each.equals(expected) for each in given):
        if any(each.rounds_to(expected) for each in fresh[:2]):
            return Match("rounded", True, doubtful=True)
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
