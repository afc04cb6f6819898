"""Log-probabilities in OpenAI's form, matched to the text that they belong to."""

import codecs
import math
from collections.abc import Sequence

from calibrant.models.protocol import Json, Token

_CENSORED = -9999.0


def covering(
    entries: Sequence[Json], text: str, *, has_thinking: bool, has_calls: bool
) -> list[tuple[Token, Json]]:
    """The entries that spell `text`, each with its token. Empty if they cannot be told.

    Servers also list thinking before the text, and tool calls or an end marker after it.
    """
    pieces = [bytes(entry.get("bytes") or _utf8(entry["token"])) for entry in entries]
    whole, wanted = b"".join(pieces), _utf8(text)
    if whole.startswith(wanted) and not has_thinking:
        start = 0
    elif wanted in whole and not (has_calls and whole.count(wanted) > 1):
        start = whole.rfind(wanted)
    else:
        return []
    decode = codecs.getincrementaldecoder("utf-8")("surrogatepass").decode
    covered, position = [], -start
    for entry, piece in zip(entries, pieces, strict=True):
        if part := wanted[max(position, 0) : max(position + len(piece), 0)]:
            covered.append((Token(decode(part), _logprob(entry)), entry))
        position += len(piece)
    return covered


def probability_of(word: str, alternatives: Sequence[Json]) -> float | None:
    """Summed over spellings. None if none is listed, since that does not make it zero."""
    spellings = [a for a in alternatives if a["token"].strip().lower() == word.strip().lower()]
    known = [logprob for logprob in map(_logprob, spellings) if logprob is not None]
    return min(sum(map(math.exp, known)), 1.0) if known else None


def _logprob(entry: Json) -> float | None:
    value = entry.get("logprob")
    return min(float(value), 0.0) if value is not None and value > _CENSORED else None


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
