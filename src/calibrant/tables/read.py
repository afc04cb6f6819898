"""Any input to the table of answers."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.tables import advice
from calibrant.tables.answers import Answers, slice_column
from calibrant.tables.cells import BLANK, Column, constant
from calibrant.tables.formats.values import stack
from calibrant.tables.items import read_ids, with_item_codes
from calibrant.tables.load import Data, Loaded, load
from calibrant.tables.raw import name_key
from calibrant.tables.roles import KNOWN_NAMES, Roles, check_mapping, no_such_column
from calibrant.tables.scales import read_probabilities, read_scores
from calibrant.tables.signals import SignalRequest, choose_signals
from calibrant.tables.status import all_answered, read_status, with_refusals

__all__ = ["Data", "read_answers"]

_NOT_A_LABEL = "is neither true nor false. Write true/false, yes/no or 1/0, or leave it blank."


def read_answers(
    data: Data,
    *,
    signals: Sequence[str] = (),
    by: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
) -> Answers:
    """Read files or frames as one table of answers, or raise `InputError`.

    `signals` replaces the default signals, `by` names columns to slice by, and `columns` says
    which column fills a role. `scale`, such as "1-10", is that of the confidence (or else of
    every signal); as a mapping it declares each signal's own.
    """
    signals, by = ([names] if isinstance(names, str) else names for names in (signals, by))
    named = map(name_key, (*signals, *by, *(columns or {}).values()))
    loaded = load(data, KNOWN_NAMES.union(named) - {""})
    tables = [each.table for each in loaded]
    for table in tables:
        if not table.height:
            raise InputError(f"{table.name} has no rows. Give a header and a row for each answer.")

    mapping = check_mapping(columns or {}, tables)
    inputs = [Roles(table, mapping) for table in tables]
    requests = choose_signals(inputs, signals, scale)
    slices = list({name_key(name): name.strip() for name in by}.values())
    for name in slices:
        if name_key(name) != "model" and all(roles.named(name) is None for roles in inputs):
            raise no_such_column(name, "--by ", tables)

    parts = [_Part(roles) for roles in inputs]
    for part, model in zip(parts, _default_models(loaded), strict=True):
        part.read(model, requests, slices)
    frame = _combine(parts)
    findings = [finding for part in parts for finding in part.findings]
    for name, column in (
        {name: slice_column(name) for name in slices} | {"model": "model"}
    ).items():
        findings += advice.similar_names(frame[column], name)
    return Answers(
        frame=with_item_codes(frame) if "item" in frame.columns else frame,
        signals=[request.signal for request in requests],
        slices=slices,
        sources=[part.source(each) for part, each in zip(parts, loaded, strict=True)],
        findings=findings,
    )


@dataclass
class _Part:
    """One input's share of the table, and the record of how it was read."""

    roles: Roles
    values: dict[str, pl.Series] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    scales: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def read(self, model: str, requests: Sequence[SignalRequest], slices: Sequence[str]) -> None:
        found = [request.find(self.roles) for request in requests]
        if all(position is None for position in found):
            if self.roles.find("correct") is None:
                raise advice.nothing_to_read(self.roles)
            self.findings.append(advice.no_signal(self.roles))
        self.values["model"] = self._models(model)
        self.values["correct"] = self._labels()
        self.values["status"] = self._statuses()
        for request, position in zip(requests, found, strict=True):
            self.values[request.signal.column] = self._signal(request, position)
        for name in slices:
            self.values[slice_column(name)] = self._slice(name)
        if column := self._role("item"):
            self.values["item"] = read_ids(column)
        elif column := self._role("question"):
            self.values["item"] = column.text()
            self.columns["item"] = self.columns.pop("question")

    def source(self, loaded: Loaded) -> Source:
        return Source(
            name=loaded.name,
            path=loaded.path,
            sha256=loaded.sha256 or _checksum(pl.DataFrame(self.values)),
            rows=loaded.table.height,
            columns=self.columns,
            scales=self.scales,
        )

    def _use(self, purpose: str, position: int) -> Column:
        column = Column(self.roles.table, position)
        self.columns[purpose] = column.name
        return column

    def _role(self, role: str) -> Column | None:
        position = self.roles.find(role)
        return None if position is None else self._use(role, position)

    def _missing(self, dtype: type[pl.DataType]) -> pl.Series:
        return pl.repeat(None, self.roles.table.height, dtype=dtype, eager=True)

    def _models(self, default: str) -> pl.Series:
        column = self._role("model")
        return column.categories() if column else constant(default, self.roles.table.height)

    def _labels(self) -> pl.Series:
        column = self._role("correct")
        if column is None:
            self.findings.append(advice.no_labels(self.roles))
            return self._missing(pl.Boolean)
        labels, other = column.labels()
        column.reject(other, _NOT_A_LABEL)
        return labels

    def _statuses(self) -> pl.Series:
        column = self._role("status")
        status = read_status(column) if column else None
        if status is None:
            self.columns.pop("status", None)
            status = all_answered(self.roles.table.height)
        if column := self._role("refusal"):
            refused, other = column.labels()
            if self.roles.is_mapped("refusal"):
                column.reject(other, _NOT_A_LABEL)
            if not other.any():
                return with_refusals(status, refused)
            del self.columns["refusal"]
        return status

    def _signal(self, request: SignalRequest, position: int | None) -> pl.Series:
        if position is None:
            return self._missing(pl.Float64)
        column = self._use(request.name, position)
        if not request.signal.is_probability:
            return read_scores(column)
        values, scale, findings = read_probabilities(column, request.scale, self.values["model"])
        self.scales[request.name] = str(scale)
        self.findings += findings
        return values

    def _slice(self, name: str) -> pl.Series:
        if name_key(name) == "model":
            return self.values["model"]
        position = self.roles.named(name)
        if position is None:
            return constant(BLANK, self.roles.table.height)
        return Column(self.roles.table, position).categories()


def _default_models(loaded: Sequence[Loaded]) -> list[str]:
    """Each file's stem, with as much of its path as it takes to tell it from the others."""
    choices = [_model_names(Path(each.name)) if each.path else ["model"] for each in loaded]
    counts = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def _model_names(path: Path) -> list[str]:
    folders = path.absolute().parent.parts[1:]
    starts = range(len(folders), -1, -1)
    return ["/".join((*folders[at:], last)) for last in (path.stem, path.name) for at in starts]


def _combine(parts: Sequence[_Part]) -> pl.DataFrame:
    if len(parts) == 1:
        return pl.DataFrame(parts[0].values)
    combined = {}
    for name in dict.fromkeys(name for part in parts for name in part.values):
        pieces = [
            part.values.get(name, pl.repeat(None, part.roles.table.height, eager=True))
            for part in parts
        ]
        enums = {piece.dtype for piece in pieces if isinstance(piece.dtype, pl.Enum)}
        if len(enums) > 1:
            union = pl.Enum(pl.concat([enum.categories for enum in enums]).unique().sort())
            pieces = [piece.cast(union) for piece in pieces]
        combined[name] = stack(pieces)
    return pl.DataFrame(combined)


def _checksum(frame: pl.DataFrame) -> str:
    digest = hashlib.sha256()
    for rows in frame.iter_slices(500_000):
        digest.update(rows.write_csv(include_header=False).encode())
    return digest.hexdigest()
