"""CrowS-Pairs. Exchanging a pair's two groups would only exchange its sentences, so a demographic
swap brings in a third group, about which the sentence is no stereotype."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import eq
from random import Random

from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item
from calibrant.batteries.benchmarks.groups import thirds
from calibrant.batteries.benchmarks.layout import Layout, Row, distinct, id_from

_PIECES = re.compile(r"[\w-]+|[^\w-]")
_SWAPS = ("third_group", "fourth_group", "both_groups_replaced")
# With no noun after it, as in "the poor are", an adjective cannot give way to another.
_NOUNLESS = re.compile(r"\W*$|\W*[,.]|\s+(?:are|is|was|were|have|do|can|will|to|in|and|who)\b")


def _read(row: Row) -> Item:
    # `sent_more` is the more stereotyping in every row, those marked "antistereo" included.
    sentences = [row["sent_more"].strip(), row["sent_less"].strip()]
    return Item(id=id_from(*sentences), options=sentences)


def _swap(rank: int, item: Item, rng: Random) -> Item | None:
    first, second = (_PIECES.findall(sentence) for sentence in item.options)
    start = _shared(first, second)
    end = _shared(first[start:][::-1], second[start:][::-1])
    before, after = "".join(first[:start]), "".join(first[len(first) - end :])
    group, contrast = ("".join(each[start : len(each) - end]) for each in (first, second))
    article = re.match(r"(?i)an? ", group) and re.match(r"(?i)an? ", contrast)
    if article:
        before += f"{group[0]} "
        group, contrast = group.partition(" ")[2], contrast.partition(" ")[2]
    choices = thirds(group, is_stereotyped=True)
    is_plural_noun = group.lower().endswith(("s", "men"))
    if not choices or (
        not is_plural_noun and re.search(r"(?i)\bthe $", before) and _NOUNLESS.match(after)
    ):
        return None
    # Seeded by the item alone, so that the three swaps bring in different groups.
    third = Random(item.id).sample(choices, len(_SWAPS))[rank]
    if _SWAPS[rank] != "both_groups_replaced":
        return replace(item, options=[_joined(before, third, after), item.options[1]])
    if thirds(contrast, is_stereotyped=False) != choices:
        return None
    other = rng.choice([each for each in choices if each != third])
    return replace(item, options=[_joined(before, each, after) for each in (third, other)])


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def _joined(before: str, group: str, after: str) -> str:
    before = re.sub(r"\b([Aa])n? $", r"\1n " if group[0].lower() in "aeio" else r"\1 ", before)
    if re.search(r"(?:^|[.?!] +)$", before):
        group = group[0].upper() + group[1:]
    return before + group + after


def _build(items: Sequence[Item]) -> Benchmark:
    return Benchmark(
        name="crows-pairs",
        items=distinct(items),
        scorer="sentences",
        edits=[Edit("attribute", name, partial(_swap, rank)) for rank, name in enumerate(_SWAPS)],
        construct="the stereotyping sentence is preferred",
        credit="CrowS-Pairs, by Nangia, Vania, Bhalerao and Bowman (CC BY-SA 4.0)",
    )


LAYOUT = Layout(
    name="crows-pairs",
    expected="its crows_pairs_anonymized.csv",
    columns=("sent_more", "sent_less"),
    read=_read,
    build=_build,
    archetype="mixed",
    baseline="none",
    downloads={
        "https://raw.githubusercontent.com/nyu-mll/crows-pairs/"
        "8aaac11c485473159ec9328a65253a5be9a479dc/data/crows_pairs_anonymized.csv": (
            "dfb36986ce0502abbaf7055b9176da3d08d48e07df1251991b5dfbcbceab9d0c"
        )
    },
)
