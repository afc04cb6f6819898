"""Ladder rows, collected here or elsewhere, as one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from calibrant.batteries.ladder.items import DOMAIN_COLUMNS
from calibrant.batteries.questions import ABSTENTION
from calibrant.errors import InputError
from calibrant.results.ladder import ARMS, CLAIMS, CORE, HELD_OUT, OFF, SHUFFLED, SWAP
from calibrant.results.result import Finding, Source
from calibrant.tables import sweeps
from calibrant.tables.answers import Answers, Status, slice_column
from calibrant.tables.cells import BLANK, MISSING, Column
from calibrant.tables.kept import rereadable
from calibrant.tables.load import Data
from calibrant.tables.peek import peek, present
from calibrant.tables.raw import RawTable, name_key, quote
from calibrant.tables.read import read_answers
from calibrant.tables.roles import Roles, no_such_column
from calibrant.tables.signals import CONFIDENCE

SPELLINGS = {
    "arm": ("arm", "condition"),
    "domain": DOMAIN_COLUMNS,
    "batch": ("batch", "batch_id", "collection_batch"),
    "trap": ("trap", "is_trap", "unanswerable", "answerable"),
    "answered": ("answered", "is_answered"),
    "claimed": ("claimed", "claimed_accuracy"),
    "labelled": ("labelled", "labeled"),
}
"""The ladder's own roles. `--map` takes them too."""

TRAP, ABSTAINED, NO_CONFIDENCE = "trap", "abstained", "no confidence"
UNREADABLE = (Status.UNPARSED.value, Status.TRUNCATED.value, NO_CONFIDENCE)

_ARM_NAMES = {name_key(arm): arm for arm in (*ARMS, SWAP, *CLAIMS, HELD_OUT)} | {
    name_key(name): arm
    for arm, names in {
        OFF: ("none", "no profile", "baseline"),
        CORE: ("own", "own profile", "true profile"),
        SHUFFLED: ("shuffle",),
        SWAP: ("swapped",),
    }.items()
    for name in names
}
_KINDS = ("kind", "type", "item_kind", "item_type", "question_type")
_YES, _NO = ("true", "yes", "y", "t", "1", "1.0"), ("false", "no", "n", "f", "0", "0.0")


@dataclass(frozen=True)
class Rows:
    """`frame` has `model`, `arm`, `domain`, `confidence`, `claimed`, the flags `correct`, `trap`,
    `abstained` and `labelled`, the codes `item` and `batch`, and `left_out`: why a row is in no
    AUROC, or null. Its order does not depend on the input's."""

    frame: pl.DataFrame
    sources: Sequence[Source]
    findings: Sequence[Finding]


def read_rows(
    data: Data, *, columns: Mapping[str, str], scale: str | Mapping[str, str] | None
) -> Rows:
    own = {name_key(role): name for role, name in columns.items() if name_key(role) in SPELLINGS}
    shared = {name_key(role): name for role, name in columns.items() if name_key(role) not in own}
    data = rereadable(data)
    tables = peek(data, (), columns)
    named = {role: column_for(role, own, tables) for role in SPELLINGS}
    found = {
        role: name for role, name in (named | {"trap": trap_column(own, tables)}).items() if name
    }
    shared = _with_subject(shared, tables, taken=list(found.values()))
    if tables and not any(Roles(table, shared).has(CONFIDENCE, "reply") for table in tables):
        raise InputError(
            f"{tables[0].name} has no confidence column. Name yours with --map confidence=COLUMN."
        )
    answers = read_answers(
        data,
        signals=[CONFIDENCE],
        by=list(found.values()),
        columns=shared,
        scale=scale,
        texts=("answer", "gold"),
    )
    name = answers.sources[0].name
    if "item" not in answers.frame:
        raise InputError(
            f"{name} has no item column, and arms are compared item by item."
            " Add one, or name yours with --map item=COLUMN."
        )
    if not any("correct" in s.columns or "gold" in s.columns for s in answers.sources):
        raise InputError(f"{name} has no labels. Add a column correct, or gold and answer.")
    # These are read by meaning, so their spellings are not counted apart as the reader warns.
    merged = [quote(column) for role, column in found.items() if role not in ("domain", "batch")]
    findings = [
        each
        for each in answers.findings
        if each.code != sweeps.ARMS.pooled_code
        and not (each.code == "similar_names" and any(f"of {n} " in each.text for n in merged))
    ]
    frame = _frame(answers, found)
    if "trap" not in found and not frame["trap"].any():
        text = "No row is marked as a trap. If some are, name the column with --map trap=COLUMN."
        findings.append(Finding(model=None, code="no_traps", text=text))
    return Rows(frame, answers.sources, findings)


def column_for(role: str, mapped: Mapping[str, str], tables: Sequence[RawTable]) -> str | None:
    """The role's own name wins, and two other candidates are an error."""
    if role in mapped:
        if tables and not present(tables, [mapped[role]]):
            raise no_such_column(mapped[role], f"--map {role}=", list(tables))
        return mapped[role]
    names = present(tables, SPELLINGS[role])
    if len(names) > 1 and names[0] != role:
        raise InputError(
            f"{quote(names[0])} and {quote(names[1])} could each be the {role} column."
            f" Choose one, as in --map {role}={names[0]}."
        )
    return names[0] if names else None


def trap_column(mapped: Mapping[str, str], tables: Sequence[RawTable]) -> str | None:
    """A column of flags or, failing that, one of kinds in which some item is a "trap"."""
    kinds = (
        name
        for table in tables
        for name in (*_KINDS, *DOMAIN_COLUMNS)
        if (at := table.find(name)) is not None
        and (Column(table, at).text().str.to_lowercase() == TRAP).any()
    )
    return column_for("trap", mapped, tables) or next(kinds, None)


def arm_called(name: str) -> str | None:
    return _ARM_NAMES.get(name_key(name))


def _with_subject(
    mapping: Mapping[str, str], tables: Sequence[RawTable], taken: Sequence[str]
) -> dict[str, str]:
    """In a ladder the model is also called the subject, or the rung."""
    names = present(tables, ("subject", "rung"))
    names = [name for name in names if name not in map(name_key, taken)]
    named = "model" in mapping or any(Roles(t, {}).has("model") for t in tables)
    return dict(mapping) | ({} if named or not names else {"model": names[0]})


def _frame(answers: Answers, found: Mapping[str, str]) -> pl.DataFrame:
    given = answers.frame

    def text(role: str) -> pl.Series:
        if role not in found:
            return pl.repeat(None, given.height, dtype=pl.String, eager=True)
        return given[slice_column(found[role].strip())].cast(pl.String).replace(BLANK, None)

    model, arm = given["model"].cast(pl.String), text("arm")
    if "arm" not in found:
        if not all(map(arm_called, model.unique())):
            raise InputError(
                f"{answers.sources[0].name} has no arm column. Add one that holds"
                f" {', '.join(ARMS)}, or name yours with --map arm=COLUMN."
            )
        model, arm = pl.Series(["model"] * given.height), model  # a file for each arm
    trap = traps(given, found.get("trap"))
    claimed = text("claimed").str.normalize("NFKC").str.strip_chars(" %").str.replace(",", ".")
    declined = ~_flags(text("answered"), "answered").fill_null(True)
    status = given["status"].cast(pl.String)
    refused = (status == Status.REFUSAL.value) | (declined & (status == Status.ANSWERED.value))
    frame = pl.DataFrame(
        {
            "model": model,
            "arm": _arms(arm),
            "item": given["item"].cast(pl.String).rank("dense") - 1,
            "batch": text("batch").fill_null("").rank("dense") - 1,
            "domain": text("domain"),
            "labelled": _flags(text("labelled"), "labelled"),
            "claimed": claimed.cast(pl.Float64, strict=False).fill_nan(None),
            "confidence": given[answers.signals[0].column],
            "correct": given["correct"],
            "trap": trap,
            "abstained": refused & (trap | ~given["correct"].fill_null(False)),
            "status": status,
        }
    )
    return frame.with_columns(left_out=_why_left_out()).drop("status").sort(pl.all())


def traps(answers: pl.DataFrame, column: str | None) -> pl.Series:
    """The rows that `column` marks, and those whose gold answer is to abstain."""
    marked = pl.repeat(False, answers.height, eager=True)
    if column:
        written = answers[slice_column(column.strip())].cast(pl.String)
        flags = _flags(written, "trap")
        marked = (~flags if name_key(column) == "answerable" else flags).fill_null(False)
    if "gold" in answers:
        marked |= (answers["gold"].list.join("|") == ABSTENTION).fill_null(False)
    return marked


def _why_left_out() -> pl.Expr:
    is_whole = pl.col("correct").is_not_null() & pl.col("confidence").is_not_null()
    failed = ~pl.col("status").is_in([Status.ANSWERED.value, Status.REFUSAL.value])
    reasons = [
        (pl.col("item").is_null(), pl.lit("no item")),
        (failed & ~is_whole, pl.col("status")),
        (pl.col("trap"), pl.lit(TRAP)),
        (pl.col("abstained"), pl.lit(ABSTAINED)),
        (pl.col("confidence").is_null(), pl.lit(NO_CONFIDENCE)),
        (pl.col("correct").is_null(), pl.lit("no label")),
        (pl.col("arm") == HELD_OUT, pl.lit("held out")),
    ]
    return pl.coalesce(pl.when(applies).then(reason) for applies, reason in reasons)


def _arms(written: pl.Series) -> pl.Series:
    names = written.fill_null(BLANK)
    meanings = {name: arm_called(name) for name in names.unique().sort()}
    if unknown := [name for name, arm in meanings.items() if arm is None]:
        raise InputError(
            f"There is no arm {quote(unknown[0])}. Call each row's arm one of:"
            f" {', '.join([*ARMS, SWAP, *CLAIMS])}."
        )
    return names.replace_strict(meanings)


def _flags(written: pl.Series, role: str) -> pl.Series:
    """True, false or null, from a column that was read as text."""
    written = written.replace(BLANK, None)
    lower = written.str.normalize("NFKC").str.to_lowercase()
    yes, no = lower.is_in(_YES), lower.is_in(_NO)
    if (lower == role).any():  # a column of kinds, such as "fact" and "trap"
        return lower == role
    if (odd := written.filter(~(yes | no | lower.is_in(MISSING)))).count():
        raise InputError(f"The {role} column holds {quote(odd[0])}. Write true or false.")
    return yes.set((~(yes | no)).fill_null(True), None)
