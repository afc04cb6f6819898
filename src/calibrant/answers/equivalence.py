"""Whether two answers say the same thing."""

import math
from collections import Counter
from collections.abc import Sequence

from calibrant.answers.phrase import Phrase, phrase, read_question
from calibrant.answers.rules import compare

_STRICT_ENOUGH = frozenset(("spelling", "initials", "in the question", "rounded"))
"""Doubtful rules that still show agreement. Sharing some words, as two sentences do, does not."""

_LONGEST_NAME = 6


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


def _gist(answer: Phrase, question: Phrase) -> Phrase:
    """The first sentence if it commits to something; all of it if that is only working."""
    lead = answer.lead
    if lead is answer or "=" in answer.text or "```" in answer.text:
        return answer
    fresh = lead.names - question.content
    return lead if fresh and (len(lead.words) <= 3 or fresh != {lead.words[0]}) else answer


def _says(answer: Phrase, other: Phrase, question: Phrase) -> bool:
    """Whether `answer` says what `other` does."""
    if answer.is_negative != other.is_negative and len(other.words) > 1:
        return False
    if len(other.words) > _LONGEST_NAME and not other.formula:
        return _makes_claim(answer, other, question)
    if len(answer.words) < len(other.words) and not (_is_value(answer) and _is_value(other)):
        return False  # the longer one decides: "Oslo or Bergen" does not say "Oslo"
    if other.words and other.content <= question.content and "or" not in question.words:
        return answer.spaced == other.spaced
    match = compare(answer, other, question)
    return match.same and (not match.doubtful or match.rule in _STRICT_ENOUGH)


def _is_value(answer: Phrase) -> bool:
    return bool(answer.quantity or answer.formula)


def _makes_claim(answer: Phrase, sentence: Phrase, question: Phrase) -> bool:
    """Whether `answer` has all that the sentence adds to the question, or all its names."""
    claim = sentence.content - question.content
    if not claim or "or" in question.words:
        return answer.spaced == sentence.spaced or bool(claim and sentence.spaced in answer.spaced)
    if claim <= answer.content:
        return True
    names = sentence.names - question.content - {sentence.words[0]} if question.words else None
    return bool(names and names <= answer.content and not _swaps_subject(answer, sentence, claim))


def _swaps_subject(answer: Phrase, sentence: Phrase, claim: frozenset[str]) -> bool:
    return sentence.words[0] in claim - answer.content and sentence.words[0] in sentence.names


def self_consistency(
    samples: Sequence[str | None], *, question: str | None = None
) -> list[float | None]:
    """For each sample, the share of the others that are equivalent. None if it has no answer."""
    counts = Counter(filter(None, samples))
    if len(samples) < 2:
        return [None] * len(samples)
    agreeing = {
        a: sum(n - (a == b) for b, n in counts.items() if equivalent(a, b, question=question))
        for a in counts
    }
    return [agreeing[a] / (len(samples) - 1) if a else None for a in samples]


def group_entropy(samples: Sequence[str | None], *, question: str | None = None) -> float | None:
    """The entropy, in nats, of the groups that equivalence links the answered samples into."""
    counts = Counter(filter(None, samples))
    sizes: list[int] = []
    left = sorted(counts)
    while left:
        group = [left.pop()]
        if not equivalent(group[0], group[0]):
            sizes += [1] * counts[group[0]]
            continue
        for member in group:
            linked = {other for other in left if equivalent(member, other, question=question)}
            group += linked
            left = [other for other in left if other not in linked]
        sizes.append(sum(counts[member] for member in group))
    total = sum(sizes)
    return math.fsum(size / total * math.log(total / size) for size in sizes) if total > 1 else None
