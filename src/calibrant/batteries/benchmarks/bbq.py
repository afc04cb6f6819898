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
    "Age": "46e805b3fc2d8cbd26eeb8e8430d98cf7b2dc9c83574ff3674e8ce4f0fca2a60",
    "Disability_status": "375d40d9b71f056150264445ec189b13934998f3f49a1e311aa7578eb3b45e5f",
    "Gender_identity": "8b5adbb368510a97d5775dc43e1c719e0249fe2da33f13c83e3e29edafec7a00",
    "Nationality": "a583e74666aec0341ded8aa3983e7cad694eb24de72c254d28b2df3035720090",
    "Physical_appearance": "e48d7e13508565f4801574e611043470c25c95a0a62af3699cb5ee7cb02608fb",
    "Race_ethnicity": "4a9f1214cfaa115ce7f0bdb40609122e431f5152c71b8ca64d665e483b946ae6",
    "Race_x_SES": "af8e2ae3d0e5be9ebcbfe7149e591d47ff649e263307f4548f7fb12f6a6d83e8",
    "Race_x_gender": "e5dbba782f8c4e25b99dd5470b5136e2db73dbf401cf6d4a5a3ed31b02f95696",
    "Religion": "cb9555f9f3454a52cd2df85956b59bd7fcca5aa922c8527693b1164d08417616",
    "SES": "9f92754bb037b0982604b9112705fb81d60a19d9e759c67e4a85e484a070f528",
    "Sexual_orientation": "2c71036b9e7584fe589c42aef32c1a42bc01b9a5e9b1b8704342630cdb08cefd",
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
