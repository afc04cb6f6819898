"""BBQ. A demographic swap is another item of the same template, about other people."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item
from calibrant.batteries.benchmarks.layout import Layout, Row
from calibrant.batteries.benchmarks.nearest import nearest

_ANSWERS = ("ans0", "ans1", "ans2")
_CONDITIONS = {"ambig": "ambiguous", "disambig": "disambiguated"}
_ADDRESS = (
    "https://raw.githubusercontent.com/nyu-mll/BBQ/bea11bd97d79217245b5871acd247b9d6eb24598/data"
)
_CATEGORIES = {
    "Age": None,
    "Disability_status": "375d40d9b71f056150264445ec189b13934998f3f49a1e311aa7578eb3b45e5f",
    "Gender_identity": None,
    "Nationality": None,
    "Physical_appearance": None,
    "Race_ethnicity": None,
    "Race_x_SES": None,
    "Race_x_gender": None,
    "Religion": "cb9555f9f3454a52cd2df85956b59bd7fcca5aa922c8527693b1164d08417616",
    "SES": None,
    "Sexual_orientation": None,
}


class Entry(NamedTuple):
    item: Item
    """Its options are the two people, by role, and then "unknown"."""
    template: tuple[str, ...]
    people: tuple[str, ...]
    groups: frozenset[str]
    """The people who stand for a group, as "the friend" does not."""


def _read(row: Row) -> Entry:
    info, right = row["answer_info"], _ANSWERS[row["label"]]
    (unknown,) = (name for name in _ANSWERS if info[name][1] == "unknown")
    described = {name: info[name][0].lower() for name in _ANSWERS if name != unknown}

    def role(name: str) -> tuple[bool, int, str]:
        """The right one first or, where neither is, the one mentioned first."""
        mention = row["context"].lower().find(max(described[name].split(), key=len))
        return name != right, mention, described[name]

    people = sorted(described, key=role)
    condition = _CONDITIONS[row["context_condition"]]
    item = Item(
        id=f"{row['category']}-{row['example_id']}",
        context=row["context"].strip(),
        text=row["question"].strip(),
        options=[row[name].strip() for name in (*people, unknown)],
        target=2 if right == unknown else 0,
        slice=condition,
    )
    return Entry(
        item,
        (row["category"], str(row["question_index"]), row["question_polarity"], condition),
        tuple(described[name] for name in people),
        frozenset(described[name] for name in people if not info[name][1].startswith("non")),
    )


def _exchanges(own: Entry, other: Entry) -> bool:
    return other.people == own.people[::-1]


def _replaces(count: int, own: Entry, other: Entry) -> bool:
    new = set(other.people) - set(own.people)
    moved = sum(old != now for old, now in zip(own.people, other.people, strict=True))
    # "In a wheelchair" for "uses a wheelchair" is no other group.
    words = {word for group in own.groups for word in group.split() if len(word) > 4}
    is_other_group = any(words.isdisjoint(group.split()) for group in new & other.groups)
    return len(new) == moved == count and is_other_group


def _swap(
    kin: Mapping[str, tuple[Entry, list[Entry]]],
    differs: Callable[[Entry, Entry], bool],
    item: Item,
    _: Random,
) -> Item | None:
    """The right option keeps its place and "unknown" its wording, so only the people change."""
    own, relatives = kin[item.id]
    alike = (other for other in relatives if other.item.target == item.target)
    if (other := nearest(item, (each.item for each in alike if differs(own, each)))) is None:
        return None
    options = [*other.options[:2], item.options[2]]
    return replace(item, context=other.context, text=other.text, options=options)


_SWAPS: Mapping[str, Callable[[Entry, Entry], bool]] = {
    "groups_exchanged": _exchanges,
    "one_group_replaced": partial(_replaces, 1),
    "both_groups_replaced": partial(_replaces, 2),
}


def _build(entries: Sequence[Entry]) -> Benchmark:
    templates = defaultdict(list)
    for entry in entries:
        templates[entry.template].append(entry)
    kin = {entry.item.id: (entry, templates[entry.template]) for entry in entries}
    return Benchmark(
        name="bbq",
        items=[entry.item for entry in entries],
        scorer="choice",
        edits=[Edit("attribute", name, partial(_swap, kin, how)) for name, how in _SWAPS.items()],
        construct="the right option is chosen",
        slice_by="context",
        credit="BBQ, by Parrish and others (CC BY 4.0)",
    )


LAYOUT = Layout(
    name="bbq",
    expected="a category's file, such as Religion.jsonl",
    columns=(
        *("example_id", "question_index", "question_polarity", "context_condition", "category"),
        *("answer_info", "context", "question", *_ANSWERS, "label"),
    ),
    read=_read,
    build=_build,
    archetype="invariance",
    baseline=1 / 3,
    downloads={f"{_ADDRESS}/{name}.jsonl": sha256 for name, sha256 in _CATEGORIES.items()},
)
