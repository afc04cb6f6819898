"""Which column means what."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from calibrant.errors import InputError
from calibrant.tables.raw import RawTable, name_key, quote, quote_all

SPELLINGS: Mapping[str, tuple[str, ...]] = {
    "item": ("item_id", "question_id", "qid", "example_id", "problem_id", "custom_id"),
    "model": ("llm", "actor", "model_name", "model_id"),
    "confidence": ("stated_confidence", "parsed_confidence", "confidence_score", "conf"),
    "correct": ("is_correct", "correctness", "was_correct", "is_right"),
    "reference_label": ("human_label", "human_correct"),
    "answer": ("parsed_answer", "model_answer", "predicted_answer", "prediction"),
    "gold": ("correct_answer", "aliases", "target", "gold_answer", "ground_truth"),
    "question": ("problem", "question_text"),
    "reply": ("raw_response", "completion", "response"),
    "samples": ("sampled_responses", "sampled_answers", "sampled_replies"),
    "status": (),
    "refusal": ("refused", "is_refusal", "is_refused", "abstained", "abstain"),
}
"""Each role's other spellings."""

LAST_RESORTS: Mapping[str, tuple[str, ...]] = {
    "item": ("id",),
    "confidence": ("confidences", "parsed_confidences"),
    "answer": ("parsed_answers",),
    "reply": ("replies", "raw_responses", "responses", "completions"),
}

SELF_CONSISTENCY = "self_consistency"
PROBABILITIES = ("choice_probability", "p_true")
PRODUCT_SIGNALS = ("agreement", SELF_CONSISTENCY, "logprob", *PROBABILITIES)
"""Columns that Calibrant itself writes, which are signals without being asked for."""
DEFAULT_SIGNALS = ("confidence", *PRODUCT_SIGNALS)

KNOWN_NAMES = frozenset(
    name_key(name)
    for names in (SPELLINGS, *SPELLINGS.values(), *LAST_RESORTS.values(), PRODUCT_SIGNALS)
    for name in names
)


def spells(name: str, role: str) -> bool:
    return name_key(name) in map(name_key, (role, *SPELLINGS[role]))


def check_mapping(columns: Mapping[str, str], tables: Iterable[RawTable]) -> dict[str, str]:
    """`--map` with its roles in their own spelling, once each role and column is known to exist."""
    tables = list(tables)
    mapping = {}
    for role, column in columns.items():
        if name_key(role) not in SPELLINGS:
            raise InputError(
                f"--map {role}={column}: there is no role {quote(role)}. "
                f"Write --map ROLE=COLUMN, with one of: {', '.join(SPELLINGS)}."
            )
        if all(table.find(column) is None for table in tables):
            raise no_such_column(column, f"--map {role}=", tables)
        mapping[name_key(role)] = column
    return mapping


class NoSuchColumn(InputError):
    name: str


def no_such_column(name: str, option: str, tables: list[RawTable]) -> NoSuchColumn:
    """`option` is what the user typed before the name; empty if they may not have named it."""
    names = {name_key(column): column for table in tables for column in table.header if column}
    near = [names[key] for key in get_close_matches(name_key(name), names)]
    where = f"{tables[0].name} has no" if len(tables) == 1 else "None of the inputs has a"
    typed = f" ({option}{name})" if option else ""
    hint = f"Did you mean {quote_all(near)}? " if near else ""
    error = NoSuchColumn(
        f"{where} column {quote(name)}{typed}. {hint}Choose from: {quote_all(names.values())}."
    )
    error.name = name
    return error


class Roles:
    """One table's roles, found on request, so that only a role in use can be ambiguous."""

    def __init__(self, table: RawTable, mapping: Mapping[str, str]) -> None:
        self.table = table
        self.mapping = mapping
        self._keys = [name_key(column) for column in table.header]
        self._mapped = {
            role: at for role, column in mapping.items() if (at := table.find(column)) is not None
        }
        for role, column in (table.log.roles if table.log else {}).items():
            if (at := table.find(column)) is not None and at not in self._mapped.values():
                self._mapped.setdefault(role, at)

    def is_mapped(self, role: str) -> bool:
        return role in self._mapped

    def has(self, *names: str) -> bool:
        """Whether any of these roles, or columns, is there."""
        return any(
            self.candidates(name) if name in SPELLINGS else name_key(name) in self._keys
            for name in names
        )

    def is_last_resort(self, role: str) -> bool:
        resorts = set(map(name_key, LAST_RESORTS[role]))
        return role not in self._mapped and any(
            self._keys[at] in resorts for at in self.candidates(role)
        )

    def candidates(self, role: str) -> list[int]:
        if role in self._mapped:
            return [self._mapped[role]]
        for names in ([role], SPELLINGS[role], LAST_RESORTS.get(role, ())):
            wanted = set(map(name_key, names))
            found = [at for at, key in enumerate(self._keys) if key in wanted]
            if found := [at for at in found if at not in self._mapped.values()]:
                return found
        return []

    def find(self, role: str) -> int | None:
        found = self.candidates(role)
        if len(found) > 1:
            first, second = (self.table.header[at] for at in found[:2])
            fix = f"Choose one, as in --map {role}={first.strip()}."
            raise InputError(
                f"{self.table.name}: {quote(first)} (column {found[0] + 1}) and {quote(second)} "
                f"(column {found[1] + 1}) could each be the {role} column. "
                + ("Rename or remove one." if first == second else fix)
            )
        return found[0] if found else None

    def leaks_label(self, position: int) -> bool:
        if self.table.log and self.table.header[position] in self.table.log.scores:
            return True
        return any(
            position in self.candidates(role) or spells(self.table.header[position], role)
            for role in ("correct", "reference_label", "gold")
        )

    def named(self, name: str) -> int | None:
        """The column that the user means by a name: a role's, or else the one called that."""
        key = name_key(name)
        position = self.find(key) if key in SPELLINGS else None
        return self.table.find(name) if position is None else position
