"""Writing an input's own rows back out, with columns added."""

import io
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from calibrant.errors import InputError
from calibrant.store.files import write_atomically
from calibrant.tables import samples
from calibrant.tables.formats.values import as_text, stack, to_column
from calibrant.tables.keys import join_keys
from calibrant.tables.load import Data, Loaded, default_models, load
from calibrant.tables.raw import RawTable, name_key
from calibrant.tables.roles import Roles, check_mapping
from calibrant.tables.wishes import Wishes

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet")


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name with one of {', '.join(SUFFIXES)}.")


def with_columns_added(
    data: Data,
    columns: Mapping[str, pl.Series],
    path: str | os.PathLike[str],
    *,
    mapping: Mapping[str, str] | None = None,
) -> None:
    """Write the rows of `data` to `path`, in their order and with all their fields, plus `columns`.

    Each column has a value for each row that `read_answers` gives, and replaces any field of its
    name. `mapping` is the `columns` that it was given. Where a row lists several samples, its new
    fields are lists too. A log is written as its table of answers.
    """
    path = Path(path)
    check_suffix(path)
    loaded = load(data, Wishes.of(columns=mapping))
    tables = _extended(loaded, columns, mapping or {})
    content = _render(tables, path.suffix.lower())
    write_atomically(path, content, inputs=[each.path for each in loaded if each.path])


def _extended(
    loaded: Sequence[Loaded], columns: Mapping[str, pl.Series], mapping: Mapping[str, str]
) -> list[RawTable]:
    mapping = check_mapping(mapping, [each.table for each in loaded])
    inputs, _ = join_keys(loaded, mapping)
    tables, start = [], 0
    for each, model in zip(inputs, default_models(inputs), strict=True):
        roles = Roles(each.table, mapping)
        sizes = samples.counts(roles)
        height = each.table.height if sizes is None else int(sizes.sum())
        added = {name: cells.slice(start, height) for name, cells in columns.items()}
        start += height
        if sizes is not None:
            added = {name: _regrouped(cells, sizes) for name, cells in added.items()}
        if len(inputs) > 1 and not roles.candidates("model"):
            added["model"] = pl.repeat(model, each.table.height, eager=True)
        tables.append((each.table, added))
    if any(len(cells) != start for cells in columns.values()):
        raise InputError("The input changed while it was being read. Run the command again.")
    return [table.with_columns(added) for table, added in tables]


def _regrouped(cells: pl.Series, sizes: pl.Series) -> pl.Series:
    values = cells.to_list()
    return to_column([values[start:end] for start, end in pairwise(accumulate(sizes, initial=0))])


def _render(tables: Sequence[RawTable], suffix: str) -> str | bytes:
    if suffix in (".json", ".jsonl", ".ndjson"):
        lines = [
            json.dumps(row, ensure_ascii=False, default=str)
            for table in tables
            for row in _records(table)
        ]
        text = "[\n" + ",\n".join(lines) + "\n]" if suffix == ".json" else "\n".join(lines)
        return f"{text}\n".encode(errors="backslashreplace")
    header, frame = _combined(tables)
    if suffix == ".parquet":
        file = io.BytesIO()
        frame.write_parquet(file)
        return file.getvalue()
    separator = "\t" if suffix == ".tsv" else ","
    head = pl.DataFrame([[name or None for name in header]], frame.columns, orient="row")
    body = pl.DataFrame([as_text(cells) for cells in frame])
    return "".join(
        rows.write_csv(include_header=False, separator=separator) for rows in (head, body)
    )


def _records(table: RawTable) -> Iterator[Mapping[str, Any]]:
    if table.records:
        yield from table.records()
        return
    for row in _combined([table])[1].iter_rows(named=True):
        yield {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()}


def _combined(tables: Sequence[RawTable]) -> tuple[list[str], pl.DataFrame]:
    """The header as the user wrote it, and the columns under names that are unique."""
    titles: dict[str, str] = {}
    fetched: list[dict[str, pl.Series]] = []
    for table in tables:
        fetched.append({})
        for at, title in enumerate(table.header):
            name = title if name_key(title) and title not in fetched[-1] else f"{title}_{at + 1}"
            titles.setdefault(name, title)
            fetched[-1][name] = table.fetch(at)
    columns = {
        name: stack(
            [
                own.get(name, pl.repeat(None, table.height, eager=True))
                for own, table in zip(fetched, tables, strict=True)
            ]
        )
        for name in titles
    }
    return list(titles.values()), pl.DataFrame(columns)
