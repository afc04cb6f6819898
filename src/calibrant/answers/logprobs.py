"""Token log-probabilities as signals. What the tokens do not cover is missing, never a default."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from calibrant.answers.reply import parse_reply

SENTINEL = -9999.0
"""What OpenAI reports for a token too unlikely to have a log-probability of its own."""

# Tokenisers' marks for a space or a line break, which some servers pass on.
_MARKS = str.maketrans({"Ġ": " ", "▁": " ", "Ċ": "\n"})
_FAMILIES = (frozenset("abcdefghij"), frozenset({"yes", "no"}), frozenset({"true", "false"}))
_AROUND_AN_OPTION = " \t\n.,:;!()[]*\"'"


class Token(NamedTuple):
    text: str
    logprob: float | None
    """None where it is missing or censored."""
    alternatives: Sequence[tuple[str, float]] = ()


class Mean(NamedTuple):
    value: float | None
    n: int
    """How many values it rests on."""


def tokens_from(payload: Iterable[Mapping[str, Any]] | None) -> list[Token]:
    """From `[{"token", "logprob", "top_logprobs"}]`, as OpenAI and those who copy it write."""
    return [
        Token(
            entry["token"].translate(_MARKS),
            uncensored(entry.get("logprob")),
            [
                (other["token"].translate(_MARKS), logprob)
                for other in entry.get("top_logprobs") or ()
                if (logprob := uncensored(other.get("logprob"))) is not None
            ],
        )
        for entry in payload or ()
    ]


def uncensored(logprob: float | None) -> float | None:
    return min(float(logprob), 0.0) if logprob is not None and logprob > SENTINEL else None


def covering(tokens: Sequence[Token], span: tuple[int, int]) -> Sequence[Token]:
    """The tokens that overlap a span of their joined text; none if they end before it does."""
    found, end = [], 0
    for token in tokens:
        start, end = end, end + len(token.text)
        if start < span[1] and end > span[0]:
            found.append(token)
    return found if end >= span[1] else []


def answer_tokens(tokens: Sequence[Token], reply: str) -> Sequence[Token]:
    """The tokens of a reply's answer, found by offset, without its reasoning or confidence."""
    parsed, spoken = parse_reply(reply), "".join(token.text for token in tokens)
    if not reply.startswith(spoken):
        # The tokens hold more than the reply, such as reasoning, or spell it another way.
        answer, parsed = parsed.answer, parse_reply(spoken)
        if parsed.answer != answer:
            start = spoken.rfind(reply)
            span = parse_reply(reply).answer_span
            return (
                covering(tokens, (start + span[0], start + span[1])) if span and start >= 0 else []
            )
    return covering(tokens, parsed.answer_span) if parsed.answer_span else []


def mean_logprob(tokens: Sequence[Token]) -> float | None:
    """Missing if any token is censored: leaving it out would flatter the answer.

    >>> mean_logprob(tokens_from([{"token": "a", "logprob": -1}, {"token": "b", "logprob": -2}]))
    -1.5
    """
    mean = mean_of_present(token.logprob for token in tokens)
    return mean.value if mean.n == len(tokens) else None


def mean_of_present(values: Iterable[float | None]) -> Mean:
    present = [value for value in values if value is not None and not math.isnan(value)]
    return Mean(math.fsum(present) / len(present) if present else None, len(present))


def option_probabilities(
    alternatives: Iterable[tuple[str, float]], options: Iterable[str]
) -> dict[str, float] | None:
    """Each option's share of what the options have between them, its spellings summed."""
    by_spelling = {_spelling(option): option for option in options}
    found = [
        (by_spelling[s], p) for text, p in alternatives if (s := _spelling(text)) in by_spelling
    ]
    if not found:
        return None
    shares = dict.fromkeys(by_spelling.values(), 0.0)
    for (option, _), share in zip(found, softmax([p for _, p in found]), strict=True):
        shares[option] += share
    return shares


def choice_probability(answer: Sequence[Token]) -> float | None:
    """For an answer that is one option (a letter, yes or no, true or false): its share of them."""
    spoken = [token for token in answer if _spelling(token.text)]
    if len(spoken) != 1 or spoken[0].logprob is None or len(spoken[0].alternatives) < 2:
        return None
    text, logprob, alternatives = spoken[0]
    options = next((family for family in _FAMILIES if _spelling(text) in family), None)
    if options is None or logprob is None:
        return None
    if all(other != text for other, _ in alternatives):
        alternatives = [*alternatives, (text, logprob)]
    shares = option_probabilities(alternatives, options)
    return shares[_spelling(text)] if shares else None


def softmax(logprobs: Sequence[float]) -> list[float]:
    top = max(logprobs)
    weights = [math.exp(logprob - top) for logprob in logprobs]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def continuation_start(context: Sequence[int], whole: Sequence[int]) -> int:
    """Where a continuation starts among the ids of context and continuation, tokenised together.

    A token that spans the join belongs to the continuation, so at least one is scored.

    >>> continuation_start([7, 1], [7, 3])
    1
    """
    shared = next(
        (at for at, (a, b) in enumerate(zip(context, whole, strict=False)) if a != b), len(context)
    )
    return min(shared, len(whole) - 1)


def _spelling(text: str) -> str:
    return text.strip(_AROUND_AN_OPTION).casefold()
