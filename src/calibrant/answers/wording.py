"""The rules for answers made of words: names, titles and descriptions."""

from itertools import accumulate, pairwise

from calibrant.answers.match import Match
from calibrant.answers.phrase import DENIALS, FUNCTION_WORDS, Phrase
from calibrant.answers.screening import Question
from calibrant.answers.spelling import FIRST_NAMES, alike, same_name
from calibrant.answers.words import word_set

_CONTRASTS = word_set(
    "north south east west northern southern eastern western new upper lower inner outer left "
    "right junior senior equatorial anti"
)
_TITLES = word_set(
    "sir dame lord lady king queen prince princess president doctor mr mrs ms saint general "
    "captain pope emperor professor actor actress singer"
)
_GENERIC = word_set(
    "river lake mount mountain sea ocean island city county state republic kingdom united "
    "university college school war battle act company house street park club party system"
)
_DENIES = tuple(
    " " + words
    for words in (
        *DENIALS,
        *("not in", "not on", "not at", "not by", "not from"),
        *("rather than", "other than", "instead of", "except"),
    )
)
_WEAK = _GENERIC | _CONTRASTS | _TITLES
_MAX_LOOSE_WORDS, _MAX_LOOSE_GOLD = 400, 30
"""Misspellings are looked for only this far into an answer, and for a gold answer this short."""

_EXACT, _CONTAINS = Match("exact", True), Match("contains", True)
DIFFERENT = Match("different", False)


def compare_wording(answer: Phrase, reference: Phrase, question: Question) -> Match:
    if not (answer.words and reference.words):
        return DIFFERENT
    if answer.spaced == reference.spaced:
        return _EXACT
    if reference.spaced in answer.spaced:
        return _containment(answer, reference, question)
    if len(reference.numbers) < 2 and _runs_together(answer, reference):
        return Match("spacing", True)
    missing = reference.content - answer.content
    misspelt = _misspelt(missing, answer)
    if len(missing) == len(reference.content) and not misspelt:
        return _nothing_shared(answer, reference, question)
    if _has_other_first_name(answer, reference):
        misspelt.add(reference.words[0])
    wanted = question.lacks(reference.content) or reference.content
    missing = (missing - misspelt) & wanted
    if len(missing) == len(wanted):
        return _nothing_shared(answer, reference, question)
    if not missing:
        if is_denied(answer, f" {next(word for word in reference.words if word in wanted)} "):
            return Match("denied", False, doubtful=True)
        if reference.numbers == reference.content and len(wanted) > 1:
            return Match("all words", _in_order(answer, reference), doubtful=True)
        if misspelt & wanted:
            return Match("spelling", True, doubtful=len(wanted) == 1)
        return Match("all words", True, doubtful=_has_more_names(answer, reference))
    match = _overlap(answer, reference, question, wanted, missing)
    # Dominica is like one word of Dominican Republic, which is too little to be sure on.
    return match._replace(doubtful=True) if match.same and wanted - missing <= misspelt else match


def _has_other_first_name(answer: Phrase, reference: Phrase) -> bool:
    """As "Bill Clinton" has, for "William Clinton"."""
    first = reference.words[0]
    if (
        first not in FIRST_NAMES
        or first in answer.content
        or reference.words[-1] not in answer.content
    ):
        return False
    at = answer.words.index(reference.words[-1])
    return any(same_name(first, word) for word in answer.words[max(at - 2, 0) : at])


def _nothing_shared(answer: Phrase, reference: Phrase, question: Question) -> Match:
    short, long = (answer, reference) if len(answer.words) == 1 else (reference, answer)
    if short.text.isupper() and _abbreviates(short, long, question):
        return Match("initials", True, doubtful=True)
    # A description can be put in other words; a name seldom can.
    described = len(answer.words) + len(reference.words) > 5 and reference.text[1:].islower()
    return Match("different", False, True) if described and not reference.names else DIFFERENT


def _has_more_names(answer: Phrase, reference: Phrase) -> bool:
    """John Quincy Adams is not John Adams, though John Winston Lennon is John Lennon."""
    ends = (answer.words[0], answer.words[-1]) == (reference.words[0], reference.words[-1])
    return ends and len(answer.words) == len(reference.words) + 1 and answer.content <= answer.names


def _in_order(answer: Phrase, reference: Phrase) -> bool:
    """A score of 3-1 is not 1-3, and counting from 1 to 30 is not every list of numbers."""
    if len(answer.numbers) > 2 * len(reference.numbers):
        return False
    given = iter(answer.words)
    return all(word in given for word in reference.words if word in reference.numbers)


def is_denied(answer: Phrase, mention: str) -> bool:
    """Whether the first mention follows a word such as "not", or is said to be wrong."""
    before, found, after = answer.spaced.partition(mention)
    if not found:
        return False
    return before.endswith(_DENIES) or after.startswith(("is wrong ", "is incorrect "))


def is_hedged(answer: Phrase, mention: str) -> bool:
    """Whether a short answer offers it as one of several, as "Paris or Lyon" does."""
    return len(answer.words) < 12 and "or" in _neighbours(answer, mention)


def _neighbours(answer: Phrase, mention: str) -> tuple[str, str]:
    before, found, after = answer.spaced.partition(mention)
    return (before.rpartition(" ")[2], after.partition(" ")[0]) if found else ("", "")


def _containment(answer: Phrase, reference: Phrase, question: Question) -> Match:
    before, after = _neighbours(answer, reference.spaced)
    once = answer.spaced.count(reference.spaced) == 1
    if once and is_denied(answer, reference.spaced):
        return Match("denied", False, doubtful=True)
    if is_hedged(answer, reference.spaced) and "(" not in answer.text:
        # Two names are two guesses; two common words are more often synonyms.
        return Match("hedged", len(question.lacks(answer.names)) < 2, doubtful=True)
    if before in _CONTRASTS and once and before in question.lacks(answer.names):
        return Match("narrower", len(answer.words) > len(reference.words) + 4, doubtful=True)
    if len(answer.words) == len(reference.words) + 1 and _changes_it(answer, reference, after):
        return Match("narrower", False, doubtful=True)
    if answer.text.count(",") > 2 and len(answer.words) <= 2 * answer.text.count(",") + 2:
        return Match("mentions", True, doubtful=True)  # one of a list
    if len(answer.words) > len(reference.words) + 2 and not question.lacks(reference.content):
        return Match("in the question", _comes_first(answer, reference, question), doubtful=True)
    if reference.spaced not in answer.lead.spaced:
        return Match("mentions", True, doubtful=bool(question.lacks(answer.lead.names)))
    return _CONTAINS


def _changes_it(answer: Phrase, reference: Phrase, after: str) -> bool:
    """Whether one more word makes a sequel, a compound, or several of "a week"."""
    if reference.text.startswith(("a ", "an ")) and answer.words[0] in answer.numbers - {"1"}:
        return True
    is_sequel = len(after) == 1 and after in "23456789" and not reference.numbers
    return is_sequel or _is_compound(after)


def _is_compound(word: str) -> bool:
    return word.endswith(("oxide", "chloride", "sulfide", "sulfate", "nitrate", "carbonate"))


def _comes_first(answer: Phrase, reference: Phrase, question: Question) -> bool:
    """Asked "Mars or Venus?", an answer that names both has usually chosen the first."""
    before, after = _neighbours(question.read, " or ")
    if before in reference.content or after in reference.content:
        other = after if before in reference.content else before
        return f" {other} " not in answer.spaced.partition(reference.spaced)[0] + " "
    return True


def _runs_together(answer: Phrase, reference: Phrase) -> bool:
    """As "Spider-Man" and "Spiderman" do."""
    joined = reference.spaced.replace(" ", "")
    if len(reference.words) > _MAX_LOOSE_GOLD or joined not in answer.spaced.replace(" ", ""):
        return False
    if len(reference.words) > 1 and len(joined) > 9 and len(answer.words) > 12:
        return True
    runs = (answer.words[at : at + len(reference.words) + 3] for at in _starts(answer, joined))
    return any(joined in accumulate(run) for run in runs)


def _starts(answer: Phrase, joined: str) -> list[int]:
    return [
        at for at, word in enumerate(answer.words[:_MAX_LOOSE_WORDS]) if joined.startswith(word)
    ]


def _misspelt(missing: frozenset[str], answer: Phrase) -> set[str]:
    """The missing words that the answer has in another spelling or form."""
    found = set()
    for word in missing if len(missing) <= _MAX_LOOSE_GOLD else ():
        if len(word) > 3 and " " + (start := word[:2]) in answer.spaced and word.isalpha():
            for other in answer.words[:_MAX_LOOSE_WORDS]:
                if other.startswith(start) and alike(word, other):
                    found.add(word)
    return found


def _abbreviates(short: Phrase, long: Phrase, question: Question) -> bool:
    if len(short.words) != 1 or len(long.words) < 2:
        return False
    initials = "".join([word[0] for word in long.words if word not in FUNCTION_WORDS])
    letters = short.words[0]
    spells = letters == initials or (len(letters) > 2 and letters in initials)
    return spells and letters not in question.read.content


def _overlap(
    answer: Phrase,
    reference: Phrase,
    question: Question,
    wanted: frozenset[str],
    missing: frozenset[str],
) -> Match:
    """The answer has some of the reference's words, and lacks others."""
    if len(reference.words) == 2 and reference.text.lstrip("-").replace(",", "", 1).isdecimal():
        return Match("other number", False)  # 5 is no part of 0,5
    shared = wanted - missing
    extra = question.lacks(answer.content - reference.content)
    is_short = len(answer.words) <= len(reference.words) + 1
    if missing & reference.numbers and _has_other_number(answer, reference, shared, extra):
        return Match("other number", False, doubtful=not is_short)
    if missing == {"america"} and " united state " in answer.spaced:
        return Match("name", True)
    if shared <= _WEAK or _has_rival(answer, reference, shared, missing, extra):
        return Match("other name", False, doubtful=not (is_short and extra))
    if reference.words[0] in missing & DENIALS and len(reference.words) == 2:
        return Match("denied", False)
    if _is_broader(answer, reference, missing):
        return Match("broader", False, doubtful=True)
    if missing <= _TITLES or (missing <= _GENERIC and not extra & _GENERIC):
        return Match("name", True)
    if _is_shortened_name(reference, shared, extra):
        return Match("name", True)
    if " and " in reference.spaced and " and " in answer.spaced and extra and is_short:
        return Match("overlap", False, doubtful=True)  # a list with a wrong member
    needed = 1 / 2 if extra and len(answer.words) <= 3 else 1 / 3
    return Match("overlap" if extra else "part", len(shared) / len(wanted) >= needed, doubtful=True)


def _is_broader(answer: Phrase, reference: Phrase, missing: frozenset[str]) -> bool:
    """As Korea is than South Korea, and John than John Lennon."""
    first, *_, last = reference.words
    if len(reference.words) == 2 and (missing & _CONTRASTS or _is_compound(last)):
        return True
    return answer.words == [first] and first in FIRST_NAMES


def _has_other_number(
    answer: Phrase, reference: Phrase, shared: frozenset[str], extra: frozenset[str]
) -> bool:
    if shared & reference.numbers:
        return bool(extra & answer.numbers) and len(answer.words) <= len(reference.words) + 1
    return bool(extra & answer.numbers) or len(shared) < 2


def _is_shortened_name(reference: Phrase, shared: frozenset[str], extra: frozenset[str]) -> bool:
    """Without its middle names, or a surname alone."""
    first, *_, last = reference.words
    if last not in shared or (extra and first not in shared) or len(reference.words) > 4:
        return False
    is_list = "," in reference.text or "and" in reference.words
    return not is_list and reference.content <= reference.names


def _has_rival(
    answer: Phrase,
    reference: Phrase,
    shared: frozenset[str],
    missing: frozenset[str],
    extra: frozenset[str],
) -> bool:
    """Whether another word stands in a missing one's place, as in George Bush, George Eliot."""
    if missing & _CONTRASTS and extra & _CONTRASTS:
        return True
    rivals = extra - _TITLES - _GENERIC
    is_long = len(answer.words) > len(reference.words) + 1
    for first, second in pairwise(reference.words[: _MAX_LOOSE_GOLD + 1]) if rivals else ():
        for kept, lost, side in ((first, second, 1), (second, first, 0)):
            if kept not in shared or lost not in missing:
                continue
            other = _neighbours(answer, f" {kept} ")[side]
            if other in rivals and (side or not _is_nickname(other, reference)):
                if is_long and not (other in answer.names and lost in reference.names):
                    continue
                rest = missing & reference.names if is_long else missing
                return len(shared) <= len(rest) or len(answer.words) == len(reference.words)
    return False


def _is_nickname(word: str, reference: Phrase) -> bool:
    """As Ken or K is for Kenneth."""
    return any(
        word[: min(len(word), len(name), 3)] == name[: min(len(word), len(name), 3)]
        for name in reference.words[:-1]
    )
