"""Run folders and tables of answers, gathered as the rows of one probe."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from calibrant.analysis.probe import Evidence
from calibrant.batteries.probe.marking import as_table
from calibrant.batteries.probe.people import read_sheet
from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.runs.probe.folder import read_run
from calibrant.tables.load import Input, default_models
from calibrant.tables.raw import quote
from calibrant.tables.subjects import sheets

_AT_ZERO = (
    "The repeats are at temperature 0, where agreement shows little more than that decoding is"
    " deterministic."
)


@dataclass(frozen=True)
class _Part:
    rows: pl.DataFrame
    source: Source
    identities: dict[str, object]
    """By name. Rows from two inputs are one subject's only if these are equal too."""
    are_people: bool = False
    at_zero: bool = False
    covariate: dict[str, float] = field(default_factory=dict)
    findings: Sequence[Finding] = ()


def gather(inputs: Sequence[Input], *, seed: int, covariate: str | None) -> Evidence:
    folders = list(filter(None, map(_as_folder, inputs)))
    tables = [each for each in inputs if not _as_folder(each)]
    parts = [*map(_run, folders), *_tables(tables, seed, covariate)]
    if len({each.resolve() for each in folders}) < len(folders):
        raise InputError("A run folder is given twice, which would count it twice. Give it once.")
    if covariate and not any(part.are_people for part in parts):
        raise InputError("--covariate is a column in a table of people's answers. Give one.")
    parts = list(_told_apart(parts))
    rows = pl.concat([as_table([]), *(part.rows for part in parts)])
    values = {name: value for part in parts for name, value in part.covariate.items()}
    return Evidence(
        rows=rows,
        people={name for part in parts if part.are_people for name in part.identities},
        covariates={covariate: values} if covariate else {},
        sources=[part.source for part in parts],
        findings=[*(each for part in parts for each in part.findings), *_on_repeats(parts, rows)],
    )


def _as_folder(given: Input) -> Path | None:
    if not isinstance(given, str | os.PathLike) or given in ("", "-"):
        return None
    path = Path(given).expanduser() if os.fspath(given).startswith("~/") else Path(given)
    return path if os.path.isdir(path) else None  # noqa: PTH112 (never raises)


def _run(folder: Path) -> _Part:
    stored = read_run(folder)
    record, design = stored.record, stored.record.design
    settings = (design.temperature, design.constrain, design.reply_tokens)
    return _Part(
        stored.rows,
        stored.source,
        {spec: (name, settings) for spec, name in record.identities.items()},
        at_zero=not design.temperature,
        findings=record.findings,
    )


def _tables(tables: Sequence[Input], seed: int, covariate: str | None) -> Iterator[_Part]:
    found = sheets(tables, [covariate] if covariate else []) if tables else []
    for sheet, stem in zip(found, default_models([each.loaded for each in found]), strict=True):
        filled = read_sheet(sheet, stem, seed=seed, covariate=covariate)
        yield _Part(
            filled.rows,
            filled.source,
            dict.fromkeys(filled.rows["model"].unique(), filled.are_people),
            are_people=filled.are_people,
            covariate=dict(filled.covariate),
        )


def _told_apart(parts: Sequence[_Part]) -> Iterator[_Part]:
    """One name at two addresses or temperatures is two subjects, each named for its first input."""
    first: dict[tuple[str, object], str] = {}
    for part in parts:
        for subject in part.identities.items():
            first.setdefault(subject, part.source.name)
    uses = Counter(name for name, _ in first)
    for part in parts:
        names = {
            name: f"{name} ({first[name, identity]})" if uses[name] > 1 else name
            for name, identity in part.identities.items()
        }
        yield replace(
            part,
            rows=part.rows.with_columns(pl.col("model").replace(names)),
            identities={names[name]: each for name, each in part.identities.items()},
            covariate={names[name]: value for name, value in part.covariate.items()},
            findings=[replace(f, model=names.get(f.model or "")) for f in part.findings],
        )


def _on_repeats(parts: Sequence[_Part], rows: pl.DataFrame) -> Iterator[Finding]:
    repeated = set(rows.filter(pl.struct("model", "task", "item").is_duplicated())["model"])
    inputs = Counter(name for part in parts for name in part.identities)
    for name in sorted(repeated):
        if inputs[name] > 1:
            text = f"{quote(name)} has the same items in {inputs[name]} inputs, read as repeats."
            yield Finding(model=name, code="read_as_repeats", text=text)
        if any(part.at_zero and name in part.identities for part in parts):
            yield Finding(model=name, code="repeats_at_zero", text=_AT_ZERO)
