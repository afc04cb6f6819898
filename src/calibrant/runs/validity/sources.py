"""From what a user named to benchmarks, models and imported scores."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

import polars as pl

from calibrant.analysis.validity.evidence import Declared, Evidence
from calibrant.batteries.benchmarks.benchmark import Benchmark
from calibrant.batteries.benchmarks.layout import Layout
from calibrant.batteries.benchmarks.load import PUBLISHED, load_benchmarks, published
from calibrant.errors import InputError
from calibrant.models.local.generate import LocalModel
from calibrant.models.protocol import Model
from calibrant.results.result import Source
from calibrant.results.validity import Archetype, Baseline
from calibrant.runs.roster import is_local, open_models
from calibrant.runs.validity.declaration import OwnBenchmark
from calibrant.runs.validity.scores import read_scores
from calibrant.tables.load import Input
from calibrant.tables.raw import quote

Named = str | PathLike[str] | Benchmark


def benchmarks_of(named: Sequence[Named], data: Sequence[Input]) -> list[Benchmark]:
    benchmarks = [each for each in named if isinstance(each, Benchmark)]
    layouts: list[Layout[Any]] = []
    for name in (str(each) for each in named if not isinstance(each, Benchmark)):
        if layout := published(name):
            layouts.append(layout)
        elif name.lower().endswith(".toml"):
            own = OwnBenchmark.read_toml(Path(name))
            files = data if data and len(named) == 1 else [own.data_path(Path(name))]
            benchmarks += load_benchmarks([own.layout()], files)
            data = () if files is data else data
        else:
            raise InputError(
                f"There is no benchmark {quote(name)}. Give a declaration's TOML file, a run's "
                f"folder with no --model, or one of: {', '.join(each.name for each in PUBLISHED)}."
            )
    names = [each.name for each in benchmarks] + [each.name for each in layouts]
    if not names or len(set(names)) < len(names):
        raise InputError("Name at least one benchmark, and each only once.")
    return [*load_benchmarks(layouts, data), *benchmarks]


def models_of(
    given: Sequence[str | Model], base_url: str | None, precision: str | None
) -> dict[str, Model]:
    specs = [each for each in given if isinstance(each, str)]
    models = open_models(specs, base_url)
    if precision:
        if not (local := list(filter(is_local, specs))):
            raise InputError("--precision is for local hf/ models. Leave it out.")
        models |= {s: LocalModel(s.strip().partition("/")[2], precision=precision) for s in local}
    return models | {each.name: each for each in given if not isinstance(each, str)}


def imported(
    named: Sequence[Named],
    tables: Sequence[Input],
    archetype: str | None,
    baseline: str | float | None,
    seed: int,
) -> Evidence:
    """A published benchmark's name brings its own archetype and baseline."""
    if not named or not all(isinstance(name, str) for name in named):
        raise InputError("With --scores, give the benchmark's name.")
    if archetype not in (None, *get_args(Archetype)):
        raise InputError(f"--archetype must be one of {', '.join(get_args(Archetype))}.")
    declared, parts = {}, []
    sources: list[Source] = []
    for name in map(str, named):
        layout = published(name)
        if layout and archetype not in (None, layout.archetype):
            raise InputError(f"{name} is declared {layout.archetype}. Leave out --archetype.")
        if layout and baseline == "none" != layout.baseline:
            raise InputError(f"{name} has a baseline. Leave out --baseline, or give a share.")
        name, usual = (layout.name, layout.baseline) if layout else (name, None)
        if name in declared:
            raise InputError("Name each benchmark only once.")
        declared[name] = Declared(
            archetype=layout.archetype if layout else cast(Archetype | None, archetype),
            baseline=usual if baseline is None else _baseline(baseline),
            construct="the benchmark's construct is present",
        )
        scores, sources = read_scores(tables, name, is_only=len(named) == 1)
        parts.append(scores)
    return Evidence(scores=pl.concat(parts), benchmarks=declared, sources=sources, seed=seed)


def _baseline(given: str | float) -> Baseline:
    if given in ("uniform", "majority", "none"):
        return cast(Baseline, given)
    written = str(given).strip()
    try:
        share = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError("--baseline must be uniform, majority, none, or a share such as 25%.")
    return share
