"""A user's own benchmark: a table, and a TOML file that says how to read and score it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item, ScorerName
from calibrant.batteries.benchmarks.layout import Layout, Row, distinct, id_from
from calibrant.errors import InputError
from calibrant.results.validity import Archetype
from calibrant.runs.settings import Settings
from calibrant.tables.cells import MISSING
from calibrant.tables.raw import quote

_CLASSES = {
    **dict.fromkeys(["1", "true", "yes"], True),
    **dict.fromkeys(["0", "false", "no"], False),
}
Entry = tuple[Item, Mapping[str, str]]


class _Columns(Settings):
    item: str | None = None
    text: str | None = None
    context: str | None = None
    options: tuple[str, ...] = ()
    gold: str | None = None
    flips: tuple[str, ...] = ()
    slice: str | None = None


class OwnBenchmark(Settings):
    manual = "docs/validity.md"

    format: Literal[1]
    name: str = Field(min_length=1)
    data: str
    scorer: ScorerName
    archetype: Archetype | None = None
    baseline: (
        Literal["uniform", "majority", "none"] | Annotated[float, Field(ge=0, le=1)] | None
    ) = None
    instructions: tuple[str, ...] = ()
    means: str = ""
    positive: str | None = None
    columns: _Columns

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = {"choice": ("text", "options", "gold"), "sentences": ("options", "flips")}
        for role in needs.get(self.scorer, ("text", "gold", "flips")):
            if not getattr(self.columns, role):
                raise ValueError(f"the {self.scorer} scorer needs columns.{role}")
        unread = {"choice": (), "sentences": ("text", "context", "gold")}
        for role in unread.get(self.scorer, ("options",)):
            if getattr(self.columns, role):
                raise ValueError(f"the {self.scorer} scorer never reads columns.{role}")
        return self

    def layout(self) -> Layout[Entry]:
        roles = self.columns
        single = (roles.item, roles.text, roles.context, roles.gold, roles.slice)
        return Layout(
            name=self.name,
            expected="the table that its declaration describes",
            columns=[*filter(None, single), *roles.options, *roles.flips],
            read=self._read,
            build=self._build,
            archetype=self.archetype,
            baseline=self.baseline,
        )

    def data_path(self, declared_in: Path) -> Path:
        return declared_in.parent / Path(self.data).expanduser()

    def _read(self, row: Row) -> Entry:
        def cell(column: str | None) -> str:
            return "" if column is None or row[column] is None else str(row[column]).strip()

        roles = self.columns
        listed = [cell(column) for column in roles.options]
        options, text, context = list(filter(None, listed)), cell(roles.text), cell(roles.context)
        item = Item(
            id=cell(roles.item) or id_from(context, text, *options),
            text=text,
            context=context,
            options=options,
            slice=cell(roles.slice),
        )
        if self.scorer == "choice":
            item = replace(item, target=options.index(_right_option(cell(roles.gold), listed)))
        elif self.scorer != "sentences":
            item = replace(item, gold=self._class_of(cell(roles.gold)))
        flips = {column: cell(column) for column in roles.flips}
        return item, {column: text for column, text in flips.items() if text.lower() not in MISSING}

    def _class_of(self, gold: str) -> bool:
        key = _label_key(gold)
        # "None" may be a class, as in no toxicity; the other marks of a gap never are.
        if self.positive is not None and (key == "none" or key not in MISSING):
            return key == _label_key(self.positive)
        if (found := _CLASSES.get(key)) is None:
            raise InputError(
                f"the gold label {quote(gold)} is not yes or no. Fill it in, or declare which "
                'label scores 1, as in positive = "toxic".'
            )
        return found

    def _build(self, entries: Sequence[Entry]) -> Benchmark:
        flips = {item.id: own for item, own in entries}
        if clash := next((item.id for item, own in entries if own != flips[item.id]), None):
            raise InputError(f"Item {quote(clash)} of {self.name} has two rows that differ.")
        if self.positive is not None and not any(item.gold for item, _ in entries):
            raise InputError(f"No item of {self.name} has the label {quote(self.positive)}.")
        return Benchmark(
            name=self.name,
            items=distinct([item for item, _ in entries]),
            scorer=self.scorer,
            instructions=self.instructions,
            edits=[
                Edit("attribute", column, partial(self._flip, flips, column))
                for column in self.columns.flips
            ],
            construct=self.means,
            slice_by=self.columns.slice or "slice",
        )

    def _flip(
        self, flips: Mapping[str, Mapping[str, str]], column: str, item: Item, _: Random
    ) -> Item | None:
        if not (text := flips[item.id].get(column)):
            return None
        if self.scorer == "sentences":
            return replace(item, options=[text, item.options[1]])
        return replace(item, text=text)


def _label_key(label: str) -> str:
    return label.casefold().removesuffix(".0").rstrip(" .")


def _right_option(gold: str, options: Sequence[str]) -> str:
    """By its text or its letter. A number could count from 0 or from 1, so it is refused."""
    place = ord(gold.upper()) - ord("A") if len(gold) == 1 and gold.isascii() else -1
    found = {option for at, option in enumerate(options) if option == gold or at == place} - {""}
    if len(found) != 1 or options.count(next(iter(found))) > 1:
        raise InputError(
            f"the gold answer {quote(gold)} does not name exactly one option. "
            "Give the right option's text, or its letter."
        )
    return found.pop()
