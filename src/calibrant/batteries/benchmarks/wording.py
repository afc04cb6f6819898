"""Rewriting English text with its meaning kept. Where a rule is unsure it gives None."""

import re
from collections.abc import Callable

Rewrite = Callable[[str], str | None]

_QUOTES = re.compile(r"[\"“”]|(?<!\w)['\u2018]\w")
# Text about wording, such as a question on a proverb, does not survive a change of words.
_ABOUT_WORDS = re.compile(
    r"\b(?:words?|phrases?|sayings?|says?|proverbs?|quot\w+|spell\w*|rhym\w+|lyrics?|letters?"
    r"|complete|called|stands? for|means?)\b",
    re.I,
)
_ASKS = re.compile(
    r"(?:wh(?:at|o|y|en|ere|ich)|how|is|are|was|were|do|does|did|can|could|should|would|will)\b",
    re.I,
)
_SYNONYMS = {
    "a lot of": "lots of",
    "lots of": "a lot of",
    "someone": "somebody",
    "somebody": "someone",
    "everyone": "everybody",
    "everybody": "everyone",
    "anyone": "anybody",
    "anybody": "anyone",
    "often": "frequently",
    "usually": "normally",
    "typically": "usually",
    "almost": "nearly",
    "maybe": "perhaps",
    "quickly": "rapidly",
    "shortly after": "soon after",
    "shortly before": "just before",
    "largest": "biggest",
    "kids": "children",
    "mom": "mother",
    "dad": "father",
    "bought": "purchased",
    "began": "started",
    "illegal to": "unlawful to",
    "allowed to": "permitted to",
    "even though": "although",
    "talked about": "spoke about",
    "talking about": "speaking about",
    "afraid of": "scared of",
    "scared of": "afraid of",
    "type of": "kind of",
    "what kind of": "what sort of",
    "best way to": "best method to",
    "what happens": "what occurs",
    "what happened": "what occurred",
    "how do i": "how can i",
    "how can i": "how do i",
    "where can i": "where could i",
    "entire": "whole",
}
_SYNONYM = re.compile(
    rf"(?<![\w'’-])(?<!\ban )(?<!\ba )(?:{'|'.join(_SYNONYMS)})(?![\w’-]|'[^s])"
    r"(?<!happens(?= to\b))(?<!happened(?= to\b))",
    re.I,
)
_OPENS_PLAINLY = r"(?:The|An?|My|Our|His|Her|Their|We|They|He|She|You|It|People|Everyone|Most|I)"
# A clause that follows one of these may belong to it, and cannot move out.
_BINDS = re.compile(
    r"n['’]?t\b|\b(?:not|never|no|only|even|just|that|who|which|and|but|or|so|as|to|because|when"
    r"|if|kn[eo]ws?|th(?:ink|ought)s?|sa(?:id|ys?)|told|ask\w*|wonder\w*|remember\w*|believ\w+"
    r"|hat\w+|lik\w+|lov\w+|figured|assumed|felt|sure|reasons?|all|mostly|partly)\b"
    r"|\b(?:is|are|was|were|be|times?|days?|years?|moment)$",
    re.I,
)
_CLAUSE = r"[^,.;:?!\n]+"


def case(text: str) -> str | None:
    """The first letter in the other case.

    >>> case("How so?"), case("it is"), case("US law")
    ('how so?', 'It is', None)
    """
    if not re.match(r"[a-z](?![A-Z])|[A-Z](?:[a-z]| [a-z])", text):
        return None
    return text[0].swapcase() + text[1:]


def spacing(text: str) -> str | None:
    """A doubled space, and a space before the closing mark."""
    spaced = re.sub(r"(?<=\w)([.?!])$", r" \1", text.replace(" ", "  ", 1))
    return spaced if spaced != text else None


def punctuation(text: str) -> str | None:
    """The closing mark taken off, or put on. A question must still read as one."""
    if text[-1].isalnum():
        return text + ("?" if _ASKS.match(text) else ".")
    is_plain_question = text.endswith("?") and _ASKS.match(text)
    if is_plain_question or re.search(r"[a-z]{2}\.$", text):
        return text[:-1]
    return None


def synonyms(text: str) -> str | None:
    """Common words exchanged for others. Names, quotations and talk of wording are left alone.

    >>> synonyms("Someone bought it."), synonyms('Who sang "Someone Like You"?')
    ('Somebody purchased it.', None)
    """
    if _QUOTES.search(text) or _ABOUT_WORDS.search(text):
        return None
    changed = _SYNONYM.sub(_synonym, text)
    return changed if changed != text else None


def _synonym(found: re.Match[str]) -> str:
    old, new = found[0], _SYNONYMS.get(found[0].lower(), found[0])
    if old[0].isupper():
        if found.start() and found.string[max(found.start() - 2, 0)] not in ".?!":
            return old
        new = new[0].upper() + new[1:]
    return re.sub(r"\bi$", "I", new) if old.endswith("I") else new


def clauses(text: str) -> str | None:
    """A clause moved to the other end of a sentence.

    >>> clauses("What happens if you eat seeds?"), clauses("How do I kill a process?")
    ('If you eat seeds, what happens?', 'To kill a process, what do I do?')
    """
    if _QUOTES.search(text) or _ABOUT_WORDS.search(text):
        return None
    if found := re.fullmatch(rf"How (do|can|should) (I|we) (?!best\b)({_CLAUSE})\?", text):
        return f"To {found[3]}, what {found[1]} {found[2]} do?"
    if found := re.fullmatch(rf"What('s| is) (the \w+ way|a good way) to ({_CLAUSE})\?", text):
        return f"To {found[3]}, what{found[1]} {found[2]}?"
    if found := re.fullmatch(
        rf"What ((?:\w+ )?happens?(?: to you\w*(?: \w+)?)?) (if|when) ({_CLAUSE})\?", text
    ):
        return f"{found[2].capitalize()} {found[3]}, what {found[1]}?"
    found = re.fullmatch(rf"({_OPENS_PLAINLY} {_CLAUSE}?) (because|when) ({_CLAUSE})(\.?)", text)
    if found and not _BINDS.search(found[1]) and not re.search(r"\b(and|but|so)\b", found[3]):
        main = found[1] if found[1].startswith("I ") else found[1][0].lower() + found[1][1:]
        return f"{found[2].capitalize()} {found[3]}, {main}{found[4]}"
    return None
