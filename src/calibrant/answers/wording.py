"""The rules for answers made of words: names, titles and descriptions."""

from itertools import accumulate

from calibrant.answers.match import Match
from calibrant.answers.phrase import DENIALS, FUNCTION_WORDS, Phrase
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
_WEAK = _GENERIC | _CONTRASTS | _TITLES
_SUFFIXES = frozenset(
    ("", "e", "d", "ed", "er", "ing", "ion", "ation", "n", "an", "ian", "al", "ic", "y", "ly")
) | {"ern", "ism", "ist", "s"}
_MAX_LOOSE_WORDS, _MAX_LOOSE_GOLD = 400, 30
"""Misspellings are looked for only this far into an answer, and for a gold answer this short."""

_EXACT, _CONTAINS = Match("exact", True), Match("contains", True)
_DIFFERENT = Match("different", False)


def compare_wording(answer: Phrase, reference: Phrase, question: Phrase) -> Match:
    if not (answer.words and reference.words):
        return _DIFFERENT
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
    wanted = reference.content - question.content or reference.content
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
        return Match("all words", True)
    return _overlap(answer, reference, question, wanted, missing)


def _nothing_shared(answer: Phrase, reference: Phrase, question: Phrase) -> Match:
    short, long = (answer, reference) if len(answer.words) == 1 else (reference, answer)
    if short.text.isupper() and _abbreviates(short, long, question):
        return Match("initials", True, doubtful=True)
    # A description can be put in other words; a name seldom can.
    described = len(answer.words) + len(reference.words) > 5 and reference.text[1:].islower()
    return Match("different", False, True) if described and not reference.names else _DIFFERENT


def _in_order(answer: Phrase, reference: Phrase) -> bool:
    """A score of 3-1 is not 1-3, and counting from 1 to 30 is not every list of numbers."""
    if len(answer.numbers) > 2 * len(reference.numbers):
        return False
    given = iter(answer.words)
    return all(word in given for word in reference.words if word in reference.numbers)


def is_denied(answer: Phrase, mention: str) -> bool:
    """Whether the first mention follows a word such as "not"."""
    return _neighbours(answer, mention)[0] in DENIALS


def is_hedged(answer: Phrase, mention: str) -> bool:
    """Whether a short answer offers it as one of several, as "Paris or Lyon" does."""
    return len(answer.words) < 12 and "or" in _neighbours(answer, mention)


def _neighbours(answer: Phrase, mention: str) -> tuple[str, str]:
    before, found, after = answer.spaced.partition(mention)
    return (before.rpartition(" ")[2], after.partition(" ")[0]) if found else ("", "")


def _containment(answer: Phrase, reference: Phrase, question: Phrase) -> Match:
    before = _neighbours(answer, reference.spaced)[0]
    once = answer.spaced.count(reference.spaced) == 1
    if before in DENIALS and once:
        return Match("denied", False, doubtful=True)
    if is_hedged(answer, reference.spaced) and "(" not in answer.text:
        # Two names are two guesses; two common words are more often synonyms.
        return Match("hedged", len(answer.names - question.content) < 2, doubtful=True)
    if before in _CONTRASTS and once and before in answer.names - question.content:
        return Match("narrower", len(answer.words) > len(reference.words) + 4, doubtful=True)
    if reference.content <= question.content and len(answer.words) > len(reference.words) + 2:
        return Match("in the question", _comes_first(answer, reference, question), doubtful=True)
    if reference.spaced not in answer.lead.spaced:
        return Match("mentions", True, doubtful=bool(answer.lead.names - question.content))
    return _CONTAINS


def _comes_first(answer: Phrase, reference: Phrase, question: Phrase) -> bool:
    """Asked "Mars or Venus?", an answer that names both has usually chosen the first."""
    before, after = _neighbours(question, " or ")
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
    if len(missing) > _MAX_LOOSE_GOLD:
        return set()
    return {
        word
        for word in missing
        if len(word) > 3 and f" {word[:2]}" in answer.spaced and word.isalpha()
        for other in answer.words[:_MAX_LOOSE_WORDS]
        if other[:2] == word[:2] and _alike(word, other)
    }


def _alike(a: str, b: str) -> bool:
    shorter, longer = sorted((a, b), key=len)
    start = _common_start(a, b)
    if start >= 4 and {a[start:], b[start:]} <= _SUFFIXES:
        return True
    if len(longer) < 6 or len(longer) - len(shorter) > 1:
        return False
    end = _common_start(a[start:][::-1], b[start:][::-1])
    changed = longer[start : len(longer) - end], shorter[start : len(shorter) - end]
    if len(changed[0]) == 2:
        return changed[0] == changed[1][::-1]
    # One letter tells alkane from alkene, and sulfate from sulfite.
    return len(changed[0]) == 1 and not (changed[1] and end == 2 and longer[-1] == "e")


def _common_start(a: str, b: str) -> int:
    for at, (mine, theirs) in enumerate(zip(a, b, strict=False)):
        if mine != theirs:
            return at
    return min(len(a), len(b))


def _abbreviates(short: Phrase, long: Phrase, question: Phrase) -> bool:
    if len(short.words) != 1 or len(long.words) < 2:
        return False
    initials = "".join([word[0] for word in long.words if word not in FUNCTION_WORDS])
    letters = short.words[0]
    return letters not in question.content and (
        letters == initials or (len(letters) > 2 and letters in initials)
    )


def _overlap(
    answer: Phrase,
    reference: Phrase,
    question: Phrase,
    wanted: frozenset[str],
    missing: frozenset[str],
) -> Match:
    """The answer has some of the reference's words, and lacks others."""
    shared = wanted - missing
    extra = answer.content - reference.content - question.content
    is_short = len(answer.words) <= len(reference.words) + 1
    if missing & reference.numbers and _has_other_number(answer, reference, shared, extra):
        return Match("other number", False, doubtful=not is_short)
    if shared <= _WEAK or _has_rival(answer, reference, shared, missing, extra):
        return Match("other name", False, doubtful=not (is_short and extra))
    if missing & _CONTRASTS and len(reference.words) == 2:
        return Match("broader", False, doubtful=True)
    if missing <= _TITLES or (missing <= _GENERIC and not extra & _GENERIC):
        return Match("name", True)
    if _is_shortened_name(reference, shared, extra):
        return Match("name", True)
    needed = 1 / 2 if extra and len(answer.words) <= 3 else 1 / 3
    return Match("overlap" if extra else "part", len(shared) / len(wanted) >= needed, doubtful=True)


def _has_other_number(
    answer: Phrase, reference: Phrase, shared: frozenset[str], extra: frozenset[str]
) -> bool:
    if shared & reference.numbers:
        return bool(extra & answer.numbers) and len(answer.words) <= len(reference.words) + 1
    return bool(extra & answer.numbers) or len(shared) < 2


def _is_shortened_name(reference: Phrase, shared: frozenset[str], extra: frozenset[str]) -> bool:
    """Without its middle names, or a surname alone."""
    first, *_, last = reference.words
    if (
        len(reference.words) > 4
        or not reference.content <= reference.names
        or "," in reference.text
    ):
        return False
    return last in shared and (first in shared or not extra) and "and" not in reference.words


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
    if len(answer.words) > len(reference.words) + 1:
        rivals, missing = rivals & answer.names, missing & reference.names
    for first, second in zip(reference.words[:_MAX_LOOSE_GOLD], reference.words[1:], strict=False):
        for kept, lost, side in ((first, second, 1), (second, first, 0)):
            if kept in shared and lost in missing:
                other = _neighbours(answer, f" {kept} ")[side]
                if other in rivals and (side or not _is_nickname(other, reference)):
                    return len(shared) <= len(missing) or len(answer.words) == len(reference.words)
    return False


def _is_nickname(word: str, reference: Phrase) -> bool:
    """As Ken or K is for Kenneth."""
    return any(
        word[: min(len(word), len(name), 3)] == name[: min(len(word), len(name), 3)]
        for name in reference.words[:-1]
    )
