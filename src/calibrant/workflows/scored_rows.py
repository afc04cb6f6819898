"""Input rows with their assessments: as they are saved, and as the report sums them up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import polars as pl

from calibrant.models.protocol import Json
from calibrant.results.result import Finding
from calibrant.results.score import DoubtedCall
from calibrant.results.wording import counted
from calibrant.surrogate.assessment import Assessment
from calibrant.surrogate.rows import Row
from calibrant.surrogate.writing import CLOSING, OPENING
from calibrant.tables.formats.values import to_column
from calibrant.tables.raw import name_key, quote_all
from calibrant.tables.roles import spells

_LEAST_TRUSTED = 20
_SHOWN = 400
"""Characters of a request, and of a call on either side of its suspect."""


def displaced(rows: Sequence[Row], added: Sequence[str], own: Sequence[str]) -> dict[str, str]:
    """New names for the input's fields that `added` would replace. A scored row's `own` may go."""
    taken = {name_key(key) for row in rows for key in row.fields}
    wanted = set(map(name_key, added))
    if name_key("template_hash") in taken:
        wanted -= set(map(name_key, own))
    renamed = {}
    for key in dict.fromkeys(key for row in rows for key in row.fields):
        if name_key(key) in wanted or ("confidence" in wanted and spells(key, "confidence")):
            names = (f"previous_{key}" + f"_{n}" * (n > 1) for n in count(1))
            renamed[key] = next(name for name in names if name_key(name) not in taken)
    return renamed


def as_frame(records: Sequence[Json], *, without: Sequence[str] = ()) -> pl.DataFrame:
    """Lists of objects become JSON text, since a column of them would blend their keys."""
    keys = dict.fromkeys(key for row in records for key in row if name_key(key) not in without)
    return pl.DataFrame({key: to_column([row.get(key) for row in records]) for key in keys})


def least_trusted(
    rows: Sequence[Row], assessments: Sequence[Assessment], labels: Sequence[bool | None]
) -> list[DoubtedCall]:
    """Each distinct call once. Those that cannot run fill no more than a quarter of the list."""
    distinct: dict[tuple[str, str], DoubtedCall] = {}
    for row, found, label in zip(rows, assessments, labels, strict=True):
        if row.step and found.score is not None and found.suspect:
            (start, end), text, suspect = found.suspect.span, found.text, found.suspect
            why = list(found.problems[:3])
            if suspect.expected:
                why.append(f"at {suspect.path} the surrogate expected {suspect.expected}")
            turn = f", turn {row.fields['turn']}" if "turn" in row.fields else ""
            call = DoubtedCall(
                name=_head(f"{row.fields.get('id', row.place)}{turn}"),
                score=found.score,
                correct=label,
                request=_head(row.step.request),
                before="…" * (start > len(OPENING) + _SHOWN)
                + _head(text[len(OPENING) : start][-_SHOWN:]),
                suspect=_head(text[start:end], 4 * _SHOWN),
                after=_head(text[end:].removesuffix(CLOSING)),
                why=_head("; ".join(why), 2 * _SHOWN),
            )
            distinct.setdefault((row.step.request, text), call)
    ranked = sorted(distinct.values(), key=lambda call: call.score)
    broken = sum(call.score == 0 for call in ranked)
    return (ranked[: min(broken, _LEAST_TRUSTED // 4)] + ranked[broken:])[:_LEAST_TRUSTED]


def findings(
    rows: Sequence[Row], assessments: Sequence[Assessment], renamed: Mapping[str, str]
) -> Iterator[Finding]:
    def say(code: str, text: str) -> Finding:
        return Finding(model=None, code=code, text=text)

    first = {
        each.unscored: row.place for row, each in zip(rows[::-1], assessments[::-1], strict=True)
    }
    for reason, number in Counter(each.unscored for each in assessments if each.unscored).items():
        yield say(
            "unscored", f"No score for {counted(number, 'row')}, first at {first[reason]}. {reason}"
        )
    if broken := sum(each.score == 0 for each in assessments):
        why = "an unknown tool, or arguments that are not a JSON object"
        yield say("cannot_run", f"A score of 0 for {counted(broken, 'row')} with {why}.")
    if cut := sum(each.messages_cut > 0 for each in assessments):
        text = f"Messages were left out of {counted(cut, 'row')} to fit the surrogate's window."
        yield say("context_cut", f"{text} The field messages_cut says how many.")
    if renamed:
        text = f"The input's own {quote_all(renamed)} is kept as {quote_all(renamed.values())}."
        yield say("fields_renamed", text)


def _head(text: str, length: int = _SHOWN) -> str:
    """JSON allows half a surrogate pair, which cannot be printed."""
    return text[:length].encode(errors="replace").decode() + "…" * (len(text) > length)
