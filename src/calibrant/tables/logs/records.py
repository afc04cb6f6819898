"""What the readers of logs share: picking through JSON, and making a table of the rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from calibrant.answers.logprobs import answer_tokens, choice_probability, mean_logprob, tokens_from
from calibrant.errors import InputError
from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.tables.formats.json_rows import records_table
from calibrant.tables.formats.values import encodable
from calibrant.tables.raw import Log, RawTable, name_key
from calibrant.tables.roles import KNOWN_NAMES
from calibrant.tables.wishes import Wishes

Row = dict[str, Any]

ASK_FOR_CONFIDENCE = "Have the prompt ask for a last line such as 'Confidence: 85%'"

_NOT_AS_DOCUMENTED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_OWN_COLUMNS = KNOWN_NAMES | {"task", "epoch", "filter", "gradecertainty"}
_MOST_EXTRAS = 100


class Origin(NamedTuple):
    name: str
    path: Path | None
    wishes: Wishes


@contextmanager
def reporting_damage(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _NOT_AS_DOCUMENTED as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{place} is not laid out like the rest of such a log ({fault}). Repair or remove it."
        ) from error


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path of keys and positions, or None."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and value else None
    return value


def text_of(content: Any) -> str | None:
    """A message's content, which is text or typed blocks, without its reasoning or tool calls."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    texts = [b["text"] for b in content if b.get("type") in ("text", "output_text", "input_text")]
    return "\n".join(texts) if texts else None


def last_question(messages: Any) -> str | None:
    if not isinstance(messages, list):
        return text_of(messages)
    asked = (text_of(m.get("content")) for m in reversed(messages) if m.get("role") == "user")
    return next(asked, None)


def token_signals(payload: Any, reply: str | None) -> Row:
    if not payload or not reply:
        return {}
    answer = answer_tokens(tokens_from(payload), reply)
    return {"logprob": mean_logprob(answer), "choice_probability": choice_probability(answer)}


def extras(fields: Any, prefix: str) -> Row:
    """The user's own fields, to slice by. One that is named like a role does not take that role."""
    if not isinstance(fields, dict) or len(fields) > _MOST_EXTRAS:
        return {}
    return {
        f"{prefix}.{key}" if name_key(key) in _OWN_COLUMNS else key: value
        for key, value in fields.items()
        if not isinstance(value, dict | list)
    }


def each_row(
    name: str, word: str, records: Iterable[tuple[Any, Any]], read: Callable[[Any], Row]
) -> list[tuple[Any, Row]]:
    """Read records that each come with their place, which an error then names."""
    rows = []
    for place, record in records:
        with reporting_damage(f"{name}, {word} {place}"):
            rows.append((place, read(record)))
    return rows


def log_table(
    name: str,
    word: str,
    rows: Sequence[tuple[Any, Row]],
    log: Log,
    findings: Iterable[Finding] = (),
) -> RawTable:
    """The rows as a table, with no column that is empty throughout."""
    counts = Counter(key for _, row in rows for key, value in row.items() if value is not None)
    filled = set(counts)
    if 2 * counts["choice_probability"] < counts["logprob"]:
        filled.discard("choice_probability")  # a few free-text answers that read "A" or "no"
    records = [{key: value for key, value in row.items() if key in filled} for _, row in rows]
    table = records_table(name, word, enumerate(records, 1), lambda: records)
    places = pl.Series([str(place) for place, _ in rows], dtype=pl.String)
    noted = [replace(finding, text=encodable(finding.text)) for finding in findings]
    return replace(table, row_numbers=places, log=log, findings=noted)


def choose_label(rows: Sequence[tuple[Any, Row]], scores: Iterable[str]) -> Mapping[str, str]:
    """The first score that is only ever 0, a half or 1; failing that, the first from 0 to 1."""
    values = {s: {row[s] for _, row in rows if row.get(s) is not None} for s in scores}
    shares = [s for s, seen in values.items() if seen and all(0 <= value <= 1 for value in seen)]
    verdicts = [score for score in shares if values[score] <= {0, 0.5, 1}]
    return {"correct": (verdicts or shares)[0]} if shares else {}


def count_differs(name: str, found: int, recorded: Any, why: str) -> list[Finding]:
    if not isinstance(recorded, int) or recorded == found:
        return []
    text = f"The harness recorded {counted(recorded, 'answer')}, but {name} has {found:,}. {why}"
    return [Finding(model=None, code="row_count_differs", text=text)]
