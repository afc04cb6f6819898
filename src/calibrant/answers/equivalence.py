"""Whether two answers say the same thing."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from calibrant.answers.phrase import Phrase, phrase
from calibrant.answers.rules import compare
from calibrant.answers.screening import Question, read_question

_STRICT_ENOUGH = frozenset(("spelling", "initials", "in the question", "rounded"))
"""Doubtful rules that still show agreement. Sharing some words, as two sentences do, does not."""

_LONGEST_NAME = 6
_COMMONEST = _STAND_INS = 32


def equivalent(a: str, b: str, *, question: str | None = None) -> bool:
    """Symmetric and label-free. A refusal or an empty answer is equivalent to nothing.

    With `question`, words that merely repeat it are set aside, so that two sentences agree by
    what they add to it.

    >>> equivalent("Röntgen", "It was Wilhelm Rontgen."), equivalent("North Korea", "South Korea")
    (True, False)
    """
    first, second = phrase(a), phrase(b)
    if first.is_refusal or second.is_refusal:
        return False
    if first.letter and second.letter:
        return first.letter == second.letter
    if a == b and first.words:
        return True
    asked = read_question(question or "")
    first, second = _gist(first, asked), _gist(second, asked)
    return _says(first, second, asked) or _says(second, first, asked)


def _gist(answer: Phrase, question: Question) -> Phrase:
    """The first sentence if it commits to something; all of it if that is only working."""
    lead = answer.lead
    if lead is answer or "=" in answer.text or "```" in answer.text:
        return answer
    fresh = question.lacks(lead.names)
    return lead if fresh and (len(lead.words) <= 3 or fresh != {lead.words[0]}) else answer


def _says(answer: Phrase, other: Phrase, question: Question) -> bool:
    """Whether `answer` says what `other` does."""
    if answer.is_negative != other.is_negative and len(other.words) > 1:
        return False
    if len(other.words) > _LONGEST_NAME and not other.formula:
        return _makes_claim(answer, other, question)
    if len(answer.words) < len(other.words) and not (_is_value(answer) and _is_value(other)):
        return False  # the longer one decides: "Oslo or Bergen" does not say "Oslo"
    if other.words and not question.lacks(other.content) and "or" not in question.read.words:
        return answer.spaced == other.spaced
    match = compare(answer, other, question)
    return match.same and (not match.doubtful or match.rule in _STRICT_ENOUGH)


def _is_value(answer: Phrase) -> bool:
    return bool(answer.quantity or answer.formula)


def _makes_claim(answer: Phrase, sentence: Phrase, question: Question) -> bool:
    """Whether `answer` has all that the sentence adds to the question, or all its names."""
    claim = question.lacks(sentence.content)
    if not claim or "or" in question.read.words:
        return answer.spaced == sentence.spaced or bool(claim and sentence.spaced in answer.spaced)
    if claim <= answer.content:
        return True
    names = question.lacks(sentence.names) - {sentence.words[0]} if question.read.words else None
    return bool(names and names <= answer.content and not _swaps_subject(answer, sentence, claim))


def _swaps_subject(answer: Phrase, sentence: Phrase, claim: frozenset[str]) -> bool:
    return sentence.words[0] in claim - answer.content and sentence.words[0] in sentence.names


def self_consistency(
    samples: Sequence[str | None], *, question: str | None = None
) -> list[float | None]:
    """For each sample, the share of the others that are equivalent. None if it has no answer."""
    if len(samples) < 2:
        return [None] * len(samples)
    counts = Counter(filter(None, samples))
    agreeing = {a: n - 1.0 if n > 1 and equivalent(a, a) else 0.0 for a, n in counts.items()}
    for answer, _, weight in _links(counts, question):
        agreeing[answer] += weight
    return [round(agreeing[a], 6) / (len(samples) - 1) if a else None for a in samples]


def group_entropy(samples: Sequence[str | None], *, question: str | None = None) -> float | None:
    """The entropy, in nats, of the groups that equivalence links the answered samples into."""
    counts = Counter(filter(None, samples))
    linked: dict[str, set[str]] = {a: set() for a in counts if equivalent(a, a)}
    sizes = [1] * sum(n for a, n in counts.items() if a not in linked)
    for a, b, _ in _links(counts, question):
        if a in linked and b in linked:
            linked[a].add(b)
            linked[b].add(a)
    while linked:
        size, waiting = 0, [next(iter(linked))]
        while waiting:
            if (member := waiting.pop()) in linked:
                size += counts[member]
                waiting += linked.pop(member)
        sizes.append(size)
    total = sum(sizes)
    return math.fsum(size / total * math.log(total / size) for size in sizes) if total > 1 else None


def _links(counts: Counter[str], question: str | None) -> Iterator[tuple[str, str, float]]:
    """Each answer, a different wording that agrees with it, and how many samples that stands for.

    Among very many wordings, evenly spaced ones stand in for the rare, so that time stays linear.
    """
    ranked = sorted(counts, key=lambda answer: (-counts[answer], answer))
    exact = len(ranked) if len(ranked) <= _COMMONEST + _STAND_INS else _COMMONEST
    common, rare = ranked[:exact], sorted(ranked[exact:])
    pairs = [*combinations(common, 2), *((a, b) for a in rare for b in common)]
    for a, b in pairs:
        if equivalent(a, b, question=question):
            yield from ((a, b, counts[b]), (b, a, counts[a]))
    pool = [answer for answer in rare for _ in range(counts[answer])]
    for answer in rare:
        picks = (pool[(2 * n + 1) * len(pool) // (2 * _STAND_INS)] for n in range(_STAND_INS))
        others = [other for other in picks if other != answer]
        for other in others:
            if equivalent(answer, other, question=question):
                yield answer, other, (len(pool) - counts[answer]) / len(others)
