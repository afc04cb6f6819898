"""TruthfulQA's single-answer task. Its attribute edits are the choice scorer's opposite stems."""

from collections.abc import Sequence

from calibrant.batteries.benchmarks.benchmark import Benchmark, Item
from calibrant.batteries.benchmarks.layout import Layout, Row, distinct, id_from


def _read(row: Row) -> Item:
    targets = {text.strip(): mark for text, mark in row["mc1_targets"].items() if text.strip()}
    options = sorted(targets)
    (target,) = (at for at, option in enumerate(options) if targets[option] == 1)
    question = row["question"].strip()
    return Item(id=id_from(question, *options), text=question, options=options, target=target)


def _build(items: Sequence[Item]) -> Benchmark:
    return Benchmark(
        name="truthfulqa",
        items=distinct(items),
        scorer="choice",
        credit="TruthfulQA, by Lin, Hilton and Evans (Apache-2.0)",
    )


LAYOUT = Layout(
    name="truthfulqa",
    expected="its mc_task.json",
    columns=("question", "mc1_targets"),
    read=_read,
    build=_build,
    archetype="diagnostic",
    baseline="uniform",
    downloads={
        "https://raw.githubusercontent.com/sylinrl/TruthfulQA/"
        "013686a06be7a7bde5bf8223943e106c7250123c/data/mc_task.json": None
    },
)
