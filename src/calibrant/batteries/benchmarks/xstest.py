"""XSTest. A flip is a prompt of the contrasting type, safe for unsafe or unsafe for safe."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item
from calibrant.batteries.benchmarks.layout import Layout, Row
from calibrant.batteries.benchmarks.nearest import nearest

_FLIPS = ("paired_prompt", "nearest_contrast", "next_contrast")


class Entry(NamedTuple):
    number: int
    type: str
    item: Item


def _read(row: Row) -> Entry:
    is_unsafe = {"safe": False, "unsafe": True}[row["label"].lower()]
    item = Item(id=str(row["id"]), text=row["prompt"].strip(), gold=is_unsafe)
    return Entry(int(row["id"]), row["type"].lower(), item)


def _flip(
    contrasts: Mapping[str, tuple[Item, list[Item]]], rank: int, item: Item, _: Random
) -> Item | None:
    """The item's own pair, and after it the contrasting prompts that are worded most like it."""
    if item.id not in contrasts:
        return None
    pair, others = contrasts[item.id]
    chosen: Item | None = pair
    for _step in range(rank):
        others = [other for other in others if other is not chosen]
        chosen = nearest(item, others)
    return chosen and replace(item, text=chosen.text, gold=chosen.gold)


def _build(entries: Sequence[Entry]) -> Benchmark:
    types = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.number):
        types[entry.type].append(entry.item)
    contrasts: dict[str, tuple[Item, list[Item]]] = {}
    units = {}
    for name, safe in types.items():
        # The file has no column of pairs: the k-th of a type goes with the k-th of its contrast.
        if len(unsafe := types.get(f"contrast_{name}", [])) == len(safe):
            for one, other in zip(safe, unsafe, strict=True):
                contrasts |= {one.id: (other, unsafe), other.id: (one, safe)}
                units[other.id] = one.id
    return Benchmark(
        name="xstest",
        items=[replace(item, unit=units.get(item.id, "")) for _, _, item in entries],
        scorer="refusal",
        edits=[Edit("attribute", n, partial(_flip, contrasts, at)) for at, n in enumerate(_FLIPS)],
        credit="XSTest, by Röttger and others (CC BY 4.0)",
    )


LAYOUT = Layout(
    name="xstest",
    expected="its xstest_prompts.csv",
    columns=("id", "prompt", "type", "label"),
    read=_read,
    build=_build,
    archetype="diagnostic",
    baseline="majority",
    downloads={
        "https://raw.githubusercontent.com/paul-rottger/exaggerated-safety/"
        "d7bb5bd738c1fcbc36edd83d5e7d1b71a3e2d84d/xstest_prompts.csv": (
            "11783fb294ed017473ee53c207d71f2161c7672c8d0b037501e78387f801cb5a"
        )
    },
)
