"""The one reply parser. What it cannot read is missing, never a default."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from calibrant.answers.colour import coloured_span, uncoloured
from calibrant.answers.confidence import Stated, find_confidence, lone_confidence
from calibrant.answers.json_reply import Member, objects
from calibrant.answers.prose_reply import find_answer
from calibrant.answers.scanning import MARKUP, Span, lowercase, matches_at, trimmed
from calibrant.answers.table_reply import last_table

_REASONING = re.compile(
    r"[<\[◁](?:(?P<closes>/)?(?i:think|thinking|thought|reasoning|scratchpad)[>\]▷]"
    r"|\|channel\|>(?:analysis|(?P<final>final))<\|message\|>)"
)
_END_OF_TURN = re.compile(r"<(?:\|(?:im_end|eot_id|endoftext|end|return)\||end_of_turn|eos|/s)>")
_MOVES_ON = re.compile(
    r"\n[*# ]{0,6}+(?:Question|Q|User|Human|(?:Alternat\w+|Other|Second) \w+)\**:"
)
_NUMBERED = re.compile(r"\s*+(1[.)]) .{1,300}?\s(2[.)]) \**Confidence", re.DOTALL)
# Of several members at one depth, the first named here is read.
_ANSWER_KEYS = ("finalanswer", "answer", "bestguess", "guess", "choice")
_REPLY_KEYS = (
    *("exactanswer", "shortanswer", "bestanswer"),
    *("prediction", "label", "solution", "response"),
)
_PERCENT_KEYS = ("confidencepercent", "confidencepercentage", "confidencepct")
_CONFIDENCE_KEYS = (
    *("confidence", "confidencescore", *_PERCENT_KEYS, "confidencelevel"),
    *("conf", "certainty", "probability"),
)
_KEYS = frozenset((*_ANSWER_KEYS, *_REPLY_KEYS, *_CONFIDENCE_KEYS))
_PAIRED = re.compile(
    r"answer and confidence[^:\n]{0,20}+:\**+(?P<answer>[^\n]{1,200}),(?P<value> [^,\n]{1,12}+)$",
    re.MULTILINE,
)


class Reply(NamedTuple):
    answer: str | None = None
    confidence: float | None = None
    """On 0-1. A bare number is out of 100, unless it is a decimal up to 1.0."""
    truncated: bool = False
    answer_span: Span | None = None
    """Where the answer lies in the reply."""
    bare_confidence: float | None = None
    """The number as written where the reply names no scale, for a caller that knows the scale."""
    out_of: int | None = None
    """The top of the scale that the reply names."""


def parse_reply(text: str) -> Reply:
    """Read the answer and the stated confidence, ignoring any reasoning block.

    >>> parse_reply("<think>A?</think>Answer: B. Confidence: 90")[:2]
    ('B', 0.9)
    """
    if "\x1b" not in text:
        return _parse(text)
    reply = _parse(uncoloured(text))
    return reply._replace(answer_span=reply.answer_span and coloured_span(text, reply.answer_span))


def _parse(text: str) -> Reply:
    visible, truncated = without_reasoning(text)
    if truncated:
        return Reply(truncated=True)
    visible = _own_turn(visible)
    if "{" in visible and (reply := _from_json(visible)):
        return reply
    if numbered := _NUMBERED.match(visible):
        for start, end in (numbered.span(1), numbered.span(2)):
            visible = f"{visible[:start]}  {visible[end:]}"
    lowered = lowercase(visible)
    if paired := matches_at(_PAIRED, lowered, "answer and confidence"):
        span = trimmed(visible, *paired[0].span("answer"))
        return _reply(visible, span, lone_confidence(paired[0]["value"]))
    stated, in_table = find_confidence(lowered), None
    if "|" in visible and (table := last_table(lowered)):
        in_table = table.answer
        stated = stated if stated and stated.share is not None else table.stated or stated
    return _reply(visible, find_answer(visible, lowered, stated, in_table), stated)


def _own_turn(text: str) -> str:
    """Up to where a model that has stated its confidence runs on, to a new question or guess."""
    if "<" in text:
        text = _END_OF_TURN.sub(lambda token: " " * len(token[0]), text)
    later = "\n" in text and _MOVES_ON.search(text)
    if later and "final answer" not in text.lower():
        stated = find_confidence(lowercase(text[: later.start()]))
        if stated and stated.share is not None:
            return text[: later.start()]
    return text


def without_reasoning(text: str) -> tuple[str, bool]:
    """The text with reasoning blanked, so offsets hold, and whether a block was left open."""
    if "<" not in text and "[" not in text and "◁" not in text:
        return text, False
    pieces: list[str] = []
    position, is_open = 0, False
    for tag in _REASONING.finditer(text):
        if tag["closes"] or tag["final"]:
            # A chat template may hold the opening tag, so a lone closing one also ends a block.
            pieces.append(" " * (tag.end() - position))
            position, is_open = tag.end(), False
        elif not is_open:
            pieces.append(text[position : tag.start()])
            position, is_open = tag.start(), True
    return "".join(pieces) + ("" if is_open else text[position:]), is_open


def _reply(text: str, span: Span | None, stated: Stated | None, truncated: bool = False) -> Reply:
    share, bare, out_of = stated[:3] if stated else (None, None, None)
    return Reply(text[span[0] : span[1]] if span else None, share, truncated, span, bare, out_of)


def _from_json(text: str) -> Reply | None:
    if "{“" in text:
        text = text.replace("“", '"').replace("”", '"')
    every = list(objects(text, _KEYS))
    useful = [each for each in every if not each.members.keys().isdisjoint(_ANSWER_KEYS)]
    useful = useful or [each for each in every if each.members.keys() - _REPLY_KEYS]
    if not useful:
        is_all_json = every and text[: every[0].start].strip(MARKUP) in ("", "json")
        return Reply(truncated=True) if is_all_json and not every[0].closed else None
    members, start, end, closed = useful[-1]
    after = lowercase(text[end:])
    stated = find_confidence(after) if after else None
    if stated and "answer:" in after:
        return None  # the object was an example or a draft
    given = _shallowest(members, _ANSWER_KEYS) or _shallowest(members, _REPLY_KEYS, deepest=1)
    if confidence := _shallowest(members, _CONFIDENCE_KEYS, given.depth if given else math.inf):
        value = confidence.value or ""
        is_percent = confidence.key in _PERCENT_KEYS
        stated = lone_confidence(value.rstrip("%") + "%" if is_percent else value)
    if not given:
        before = text[:start].rstrip().removesuffix("```json")
        return _reply(text, find_answer(before, lowercase(before), None), stated, not closed)
    answer = (given.value or "").strip() or None
    span = trimmed(text, given.start, given.end, " \t\r\n") if answer else None
    return _reply(text, span, stated, not closed)._replace(answer=answer)


def _shallowest(
    members: Mapping[str, Member], keys: Sequence[str], deepest: float = math.inf
) -> Member | None:
    best = None
    for key in keys:
        if (member := members.get(key)) and member.depth <= deepest:
            best, deepest = member, member.depth - 1
    return best
