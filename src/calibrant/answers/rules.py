"""The rules that compare an answer with a reference: a gold answer, or another model's."""

import re

from calibrant.answers import options
from calibrant.answers.match import Match
from calibrant.answers.phrase import Phrase, phrase
from calibrant.answers.screening import Question
from calibrant.answers.values import compare_values
from calibrant.answers.wording import compare_wording, is_denied, is_hedged
from calibrant.answers.words import normalise, word_set

_POLARITY = dict.fromkeys(word_set("yes true"), True) | dict.fromkeys(word_set("no false"), False)
_VERDICTS = {
    normalise(word): verdict
    for verdict, words in ((True, "correct,yep,yeah,y,t,1"), (False, "incorrect,nope,n,f,0"))
    for word in words.split(",")
} | {" not at all ": False}
_ANYTHING_SAID = re.compile(r"\w|[^\s.,;:!?*_`'\"()\[\]…–—-]")


def compare(answer: Phrase, reference: Phrase, question: Question) -> Match:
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
    may_be_value = reference.has_symbols or reference.numbers
    if may_be_value and (match := compare_values(answer, reference, question)):
        return match
    return _labelled_option(answer, reference, question) or compare_wording(
        answer, reference, question
    )


def _option(answer: Phrase, letter: str, question: Question) -> Match | None:
    if answer.letter:
        return Match("option", answer.letter == letter)
    chosen = options.chosen_letters(answer.text)
    if options.hedges_letters(answer.text[:40]) and not options.leading_letter(answer.text):
        return Match("hedged", False, doubtful=True)
    if chosen:
        return Match("option", chosen[0] == letter, doubtful=len(chosen) > 1)
    if listed := options.listed_options(question.text):
        matches = {
            name: compare_wording(answer, phrase(text), Question(""))
            for name, text in listed.items()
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


def _labelled_option(answer: Phrase, reference: Phrase, question: Question) -> Match | None:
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
    if is_hedged(answer, f" {answer.words[0]} ") or answer.spaced.startswith(" yes and no "):
        return Match("hedged", False, doubtful=True)
    if answer.words[0] in _POLARITY:
        return Match("yes or no", said[0] == expected)
    last = next(word for word in reversed(answer.words) if word in _POLARITY)
    verdict = said[-1] != is_denied(answer, f" {last} ")
    return Match("yes or no", verdict == expected, doubtful=answer.words[-1] != last)
