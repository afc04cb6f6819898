"""What to tell a user whose table can be read, but may not be what they meant."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding
from calibrant.results.score import READOUTS, SCORE
from calibrant.tables.cells import Column, categories_of
from calibrant.tables.raw import quote, quote_all
from calibrant.tables.roles import Roles

_SAMPLE_ROWS = 1_000
_SAMPLE_COLUMNS = 100
_UNSEEN = r"\x1b\[[\d;]*m|[\s\p{C}_*]|\.$"
"""What a reader's eye passes over: colour codes, spacing, Markdown's emphasis, a full stop."""


def no_labels(roles: Roles) -> Finding:
    log = roles.table.log
    fix = (log and log.label_advice) or (
        "Add a column 'correct' or 'gold', or name yours with --map correct=COLUMN."
    )
    text = f"Nothing in {roles.table.name} says which answers are right. {fix}"
    # What `score` wrote is the signal under test, and never its label.
    scored = (SCORE, *READOUTS, "messages_cut") if roles.has("template_hash") else ()
    could = _candidates(roles, lambda column: column.name not in scored and _holds_labels(column))
    return Finding(model=None, code="no_labels", text=text + could)


def no_signal(roles: Roles, asked: Sequence[str] = ()) -> Finding:
    """`asked` names the signals that the user, a policy or the command itself chose."""
    log = roles.table.log
    if asked:
        text = (
            f"{roles.table.name} has none of the signals in use ({quote_all(asked, 6)}). "
            "Add such a column, or leave that input out."
        )
        return Finding(model=None, code="no_signal", text=text)
    fix = (log and log.signal_advice) or (
        "Add a column 'confidence', name yours with --map confidence=COLUMN, or use any other "
        "score with --signal COLUMN."
    )
    text = f"There is no confidence in {roles.table.name}. {fix}"
    return Finding(model=None, code="no_signal", text=text + _candidates(roles, _holds_numbers))


def graded_by_rule(roles: Roles, doubtful: int) -> Finding:
    text = (
        f"With no labels in {roles.table.name}, its answers were graded by rule against the gold "
        f"answers, with doubts about {doubtful:,} of {roles.table.height:,}. "
        "`calibrant grade` writes out each verdict and its rule."
    )
    return Finding(model=None, code="graded_by_rule", text=text)


def nothing_to_read(roles: Roles, asked: Sequence[str]) -> InputError:
    columns = quote_all(name for name in roles.table.header if name)
    gaps = f"{no_labels(roles).text} {no_signal(roles, asked).text}"
    return InputError(f"{gaps} Columns: {columns}.")


def similar_names(groups: pl.Series, column: str) -> list[Finding]:
    """Groups that are kept apart though they may be one name, typed in two ways."""
    names = categories_of(groups)
    keys = names.str.normalize("NFKC").str.to_lowercase().str.replace_all(_UNSEEN, "")
    similar = names.filter(keys.is_duplicated()).head(10)
    text = (
        f"Some values of {quote(column)} are spelled almost alike, and are counted apart: "
        f"{quote_all(similar, 6)}. If they mean the same, spell them the same."
    )
    return [Finding(model=None, code="similar_names", text=text)] if len(similar) else []


def _candidates(roles: Roles, fits: Callable[[Column], bool]) -> str:
    table = roles.table
    sample = replace(table, fetch=lambda at: table.fetch(at).head(_SAMPLE_ROWS))
    taken = {at for role in ("item", "model", "confidence") for at in roles.candidates(role)}
    if table.log:
        taken |= {at for at, name in enumerate(table.header) if "." not in name}
    names = [
        name
        for at, name in enumerate(table.header[:_SAMPLE_COLUMNS])
        if name and at not in taken and not roles.leaks_label(at) and fits(Column(sample, at))
    ]
    return f" It could be: {quote_all(names, 8)}." if names else ""


def _holds_labels(column: Column) -> bool:
    labels, other = column.labels()
    return labels.count() > 0 and not other.any()


def _holds_numbers(column: Column) -> bool:
    try:
        return column.numbers()[0].count() > 0
    except InputError:
        return False
