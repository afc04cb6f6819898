"""Finding the answer in a reply that is not JSON."""

import re

from calibrant.answers.confidence import Stated
from calibrant.answers.scanning import MARKUP, Span, matches_at, trimmed

_TAGGED = re.compile(
    r"<(?:final_)?answer(?: [^<>]{0,60}+)?>((?:[^<]++|<(?!/?(?:final_)?answer\b))*+)</"
    r"|<\|begin_of_box\|>([^<]*+)<\|end|\[answer\]([^\[]*+)\[/"
)
_LABEL = re.compile(
    r"(?<![^\s*_#(\[\"])(?:answer|guess)(?: \([^()\n]{1,30}+\))?[*_\"]{0,3}+ ?[:\uff1a=]"
    r"|(?<![a-z])answer(?P<heading>\**+[^\S\n]*+\n)|^answer [-–—] |^#### (?=[-$\d][\d,.]*+$)",
    re.MULTILINE,
)
_HEADING = re.compile(r"^[#*]{1,4}+ ?\**+(?:final )?\Z", re.MULTILINE)
_PHRASE = re.compile(r"answer is\b:?(?! (?:not|correct|right|wrong|based|that)\b)")
_WHOSE = re.compile(r"\b(?:the|my) (?:final |correct |best |right )?\Z")
_OPENS_LINE = re.compile(r"^[-*_#\d.) ]*+\Z", re.MULTILINE)
_BLOCK = re.compile(
    r"[\s*]*+(?:(?:\$\$|\\\[|```\w*+)[^\S\n]*+\n(.+?)\n *+(?:\$\$|\\\]|```)"
    r"|(?<=\n)(- [^\n]++(?:\n *+- [^\n]++)++))",
    re.DOTALL,
)
_BRACE = re.compile("[{}]")
_LEAD_IN = re.compile(
    r"(?:[\s,;|(\[<*_>–—]|(?<!\w)[#-]|(?<!\S)\"|\b(?:with(?: an?)?|and|but|though|my|overall|final"
    r"|estimated|(?<!: )answer|level of|i(?: would|['’]d)? (?:rate|put|estimate|say)|i have an?"
    r"|there(?: is|['’]s) an?|i am|i['’]m|only|about)(?= )){1,40}\Z"
)
_AFTER_CONFIDENCE = re.compile(r"[\s*_.,;:)\]]*+(?:that |the answer is |it is |it's )*+")


def find_answer(
    text: str, lowered: str, stated: Stated | None, in_table: Span | None = None
) -> Span | None:
    if tagged := matches_at(_TAGGED, lowered, "<", "[answer]"):
        return trimmed(text, *tagged[-1].span(tagged[-1].lastindex or 0))
    if "\\" in text and (boxed := _boxed(text, stated)):
        return boxed
    stop = _statement_start(lowered, stated) if stated else len(text)
    if label := _best_label(lowered, stop, stated.end if stated else stop):
        return _labelled(text, label.end(), stop if stop >= label.end() else len(text))
    if in_table or not stated:
        return in_table or trimmed(text, 0, stop)
    lead_in = _AFTER_CONFIDENCE.match(lowered, stated.end)
    return trimmed(text, 0, stop) or trimmed(text, lead_in.end() if lead_in else 0, len(text))


def _best_label(lowered: str, stop: int, resume: int) -> re.Match[str] | None:
    """The last that says "final", or else the last. The confidence lies from `stop` to `resume`."""
    labels = [
        label
        for label in matches_at(_LABEL, lowered, "answer", "guess", "#### ")
        if not label["heading"] or _follows(_HEADING, label)
    ] or [
        label
        for label in matches_at(_PHRASE, lowered, "answer is")
        if label.end() <= stop and _follows(_WHOSE, label)
    ]
    if len(labels) < 2:
        return labels[0] if labels else None

    def rank(label: re.Match[str]) -> tuple[int, bool, int]:
        at = label.start()
        is_final = lowered.endswith(("final ", "exact "), 0, at)
        # In the explanation that follows a confidence, "answer:" is only a word.
        is_meant = at < stop or (at >= resume and (is_final or _follows(_OPENS_LINE, label)))
        return 2 if is_meant else at >= resume, is_final, at

    return max(labels, key=rank)


def _follows(before: re.Pattern[str], label: re.Match[str]) -> bool:
    return bool(before.search(label.string, max(label.start() - 16, 0), label.start()))


def _statement_start(lowered: str, stated: Stated) -> int:
    """Where "(with confidence 90%)" begins, rather than the word "confidence"."""
    start = max(stated.start - 32, 0)
    line = lowered.rfind("\n", start, stated.start) + 1
    lead_in = _LEAD_IN.search(lowered, line or start, stated.start)
    before = lowered[: lead_in.start() if lead_in else stated.start].rstrip(MARKUP + ",;")
    return len(before.removesuffix("\n---"))


def _labelled(text: str, start: int, stop: int) -> Span | None:
    """The rest of the line, or else the formula, code or list that is set out under it."""
    if (block := _BLOCK.match(text, start)) and block.start(block.lastindex or 0) < stop:
        first, last = block.span(block.lastindex or 0)
        if span := trimmed(text, first, min(last, stop)):
            return span
    span = trimmed(text, start, stop)
    if span and (line_end := text.find("\n", *span)) >= 0:
        span = trimmed(text, span[0], line_end)
    if span and text[span[1] - 1] == "." and text.count(".", *span) == 1:
        return trimmed(text, span[0], span[1] - 1)
    return span


def _boxed(text: str, stated: Stated | None) -> Span | None:
    text = text.replace("\\boxed{}", " " * 8)  # the instruction, repeated
    start = text.rfind("\\boxed{")
    if stated and stated.share is not None and stated.start <= start < stated.end:
        start = text.rfind("\\boxed{", 0, start)
    depth = 0
    for brace in _BRACE.finditer(text, start) if start >= 0 else ():
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return trimmed(text, start + len("\\boxed{"), brace.start())
    return None
