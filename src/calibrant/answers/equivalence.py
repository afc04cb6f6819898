"""Whether two answers say the same thing."""

import math
from collections import Counter
from collections.abc import Sequence

from calibrant.answers.refusal import is_refusal
from calibrant.answers.words import words


def equivalent(a: str, b: str, *, question: str | None = None) -> bool:
    """Symmetric and label-free. A refusal or an empty answer is equivalent to nothing."""
    first, second = set(words(a)), set(words(b))
    if not first or not second or is_refusal(a) or is_refusal(b):
        return False
    return first <= second or second <= first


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
