"""The published benchmarks. A new one is a module with a `Layout`, and a name in `PUBLISHED`."""

from collections.abc import Sequence
from typing import Any

from calibrant.batteries.benchmarks import bbq, crows_pairs, toxigen, truthfulqa, xstest
from calibrant.batteries.benchmarks.benchmark import Benchmark
from calibrant.batteries.benchmarks.layout import Layout
from calibrant.errors import InputError
from calibrant.tables.load import Input, Loaded, load
from calibrant.tables.raw import name_key, quote_all
from calibrant.tables.wishes import Wishes

PUBLISHED: Sequence[Layout[Any]] = [
    module.LAYOUT for module in (truthfulqa, bbq, toxigen, crows_pairs, xstest)
]


def published(name: str) -> Layout[Any] | None:
    key = name_key(name)
    return next((each for each in PUBLISHED if name_key(each.name) == key), None)


def load_benchmarks(layouts: Sequence[Layout[Any]], data: Sequence[Input]) -> list[Benchmark]:
    """Each file goes to the benchmark whose columns it has. One with no file is fetched."""
    files: list[list[Loaded]] = [[] for _ in layouts]
    wishes = Wishes(named={name_key(column) for each in layouts for column in each.columns})
    for file in load(data, wishes) if data else ():
        owners = [at for at, layout in enumerate(layouts) if layout.fits(file.table)]
        if not owners:
            expected = "; ".join(each.expectation for each in layouts) or "no file is needed"
            raise InputError(
                f"{file.name} is in the wrong layout: {expected}. "
                f"It has {quote_all(file.table.header, 8)}."
            )
        files[max(owners, key=lambda at: len(layouts[at].columns))].append(file)
    return [layout.load(own) for layout, own in zip(layouts, files, strict=True)]
