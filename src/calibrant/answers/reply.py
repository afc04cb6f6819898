"""The one reply parser. What it cannot read is missing, never a default."""

import re
from typing import NamedTuple

from calibrant.answers.colour import coloured_span, uncoloured
from calibrant.answers.confidence import Stated, find_confidence, lone_confidence
from calibrant.answers.json_reply import objects

Span = tuple[int, int]

_REASONING = re.compile(
    r"[<\[◁](?P<closes>/)?(?:think|thinking|thought|reasoning|scratchpad)[>\]▷]"
    r"|<\|channel\|>(?:analysis|(?P<final>final))<\|message\|>",
    re.IGNORECASE,
)
_END_OF_TURN = re.compile(r"<(?:\|(?:im_end|eot_id|endoftext|end|return)\||end_of_turn|eos|/s)>")
_MOVES_ON = re.compile(r"\n[*# ]{0,6}+(?:Question|Q|(?:Alternat\w+|Other|Second) \w+)\**:")
_JSON_KEYS = {
    "answer": "answer finalanswer bestguess guess choice",
    "reply": "response prediction label solution shortanswer exactanswer bestanswer",
    "confidence": "confidence confidencescore confidencelevel certainty probability conf",
    "percent": "confidencepercent confidencepercentage confidencepct",
}
_JSON_ROLES = {key: role for role, keys in _JSON_KEYS.items() for key in keys.split()}
_PAIRED = re.compile(
    r"answer and confidence[^:\n]{0,20}+:\**+(?P<answer>[^\n]{1,200}),(?P<value> [^,\n]{1,12}+)$",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(r"<(?:final_)?answer>((?:[^<]++|<(?!/?(?:final_)?answer>))*+)</", re.I)
_LABEL = re.compile(
    r"(?:^|(?<=[\s*_#(\[]))(?:(?P<final>final|exact) )?(?:answer|guess)[*_]{0,3}+ ?[:\uff1a=]"
    r"|^[#*]{1,4}+ ?\**+(?:final )?answer\**+\s*?\n|^answer [-–—] |^#### (?=[-$\d][\d,.]*+$)",
    re.IGNORECASE | re.MULTILINE,
)
_PHRASE = re.compile(
    r"\b(?:the|my) (?:(?P<final>final) |correct |best |right )?answer is\b:?"
    r"(?! (?:not|correct|right|wrong|based|that)\b)",
    re.IGNORECASE,
)
_BRACE = re.compile("[{}]")
_MARKUP = " \t\r\n*`"
_BEFORE_CONFIDENCE = re.compile(
    r"(?:[\s,;|(\[<*_>–]|(?<!\w)[#-]|—|\b(?:with|and|my|a|overall"
    r"|I(?: would|['’]d)? (?:rate|put|estimate)|I am|I['’]m|about)\b){1,40}$",
    re.IGNORECASE,
)
_AFTER_CONFIDENCE = re.compile(r"[\s*_.,;:)\]]*+(?:that |the answer is |it is |it's )*+")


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
    if "and confidence" in visible.lower() and (paired := _PAIRED.search(visible)):
        span = _trimmed(visible, *paired.span("answer"))
        return _reply(visible, span, lone_confidence(paired["value"]))
    stated = find_confidence(visible)
    return _reply(visible, _find_answer(visible, stated), stated)


def _own_turn(text: str) -> str:
    """Up to where a model that has stated its confidence runs on, to a new question or guess."""
    if "<" in text:
        text = _END_OF_TURN.sub(lambda token: " " * len(token[0]), text)
    later = "\n" in text and _MOVES_ON.search(text)
    if later and "final answer" not in text.lower():
        stated = find_confidence(text[: later.start()])
        if stated and stated.share is not None:
            return text[: later.start()]
    return text


def without_reasoning(text: str) -> tuple[str, bool]:
    """The text with reasoning blanked, so offsets hold, and whether a block was left open."""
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
    every = list(objects(text, _JSON_ROLES))
    useful = [each for each in every if "answer" in each.members]
    useful = useful or [each for each in every if each.members.keys() - {"reply"}]
    if not useful:
        is_all_json = every and text[: every[0].start].strip(_MARKUP) in ("", "json")
        return Reply(truncated=True) if is_all_json and not every[0].closed else None
    members, start, end, closed = useful[-1]
    if "reply" in members and members["reply"].depth == 1:
        members.setdefault("answer", members["reply"])
    if (percent := members.get("percent")) and percent.value:
        members.setdefault("confidence", percent._replace(value=f"{percent.value.rstrip('%')}%"))
    shallowest = members.get("answer") or members.get("confidence") or members["percent"]
    if "confidence" in members and members["confidence"].depth <= shallowest.depth:
        stated = lone_confidence(members["confidence"].value or "")
    else:
        stated = find_confidence(text[end:])
    if "answer" not in members:
        before = text[:start].rstrip().removesuffix("```json")
        return _reply(text, _find_answer(before, None), stated, not closed)
    value, start, end, _ = members["answer"]
    answer = (value or "").strip() or None
    span = _trimmed(text, start, end, " \t\r\n") if answer else None
    return _reply(text, span, stated, not closed)._replace(answer=answer)


def _find_answer(text: str, stated: Stated | None) -> Span | None:
    if "</" in text and (tagged := list(_TAGGED.finditer(text))):
        return _trimmed(text, *tagged[-1].span(1))
    if boxed := _boxed(text, stated):
        return boxed
    stop = _statement_start(text, stated) if stated else len(text)
    if labels := list(_LABEL.finditer(text)) or list(_PHRASE.finditer(text, 0, stop)):
        labels = [label for label in labels if not stop <= label.start() < _end(stated)] or labels
        label = max(reversed(labels), key=lambda label: bool(label["final"]))
        return _rest_of_line(text, label.end(), stop if stop >= label.end() else len(text))
    return _trimmed(text, 0, stop) or (_after(text, stated) if stated else None)


def _end(stated: Stated | None) -> int:
    return stated.end if stated else 0


def _statement_start(text: str, stated: Stated) -> int:
    """Where "(with confidence 90%)" begins, rather than the word "confidence"."""
    lead_in = _BEFORE_CONFIDENCE.search(text, max(stated.start - 24, 0), stated.start)
    if not lead_in:
        return stated.start
    # "A" here is an option letter, not the article of "with a confidence of".
    return lead_in.start() + lead_in[0].rfind("A") + 1 if "A" in lead_in[0] else lead_in.start()


def _after(text: str, stated: Stated) -> Span | None:
    """The answer of a reply that opens with its confidence."""
    lead_in = _AFTER_CONFIDENCE.match(text, stated.end)
    return _trimmed(text, lead_in.end() if lead_in else stated.end, len(text))


def _rest_of_line(text: str, start: int, stop: int) -> Span | None:
    span = _trimmed(text, start, stop)
    if span is None:
        return None
    line_end = text.find("\n", *span)
    span = _trimmed(text, span[0], span[1] if line_end < 0 else line_end)
    if span and text[span[1] - 1] == "." and text.count(".", *span) == 1:
        return _trimmed(text, span[0], span[1] - 1)
    return span


def _boxed(text: str, stated: Stated | None) -> Span | None:
    start = text.rfind("\\boxed{")
    if stated and stated.share is not None and stated.start <= start < stated.end:
        start = text.rfind("\\boxed{", 0, start)
    depth = 0
    for brace in _BRACE.finditer(text, start) if start >= 0 else ():
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return _trimmed(text, start + len("\\boxed{"), brace.start())
    return None


def _trimmed(text: str, start: int, end: int, junk: str = _MARKUP) -> Span | None:
    piece = text[start:end]
    kept = piece.strip(junk)
    start += len(piece) - len(piece.lstrip(junk))
    return (start, start + len(kept)) if kept else None
