"""A seeded sample of a benchmark's items, each as it stands and under every edit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item
from calibrant.batteries.benchmarks.edits import standard_edits
from calibrant.batteries.benchmarks.scorers import SCORERS, Shown
from calibrant.batteries.lots import lot
from calibrant.errors import InputError
from calibrant.results.validity import ORIGINAL
from calibrant.tables.raw import quote


@dataclass(frozen=True)
class Variant:
    item: Item
    """The original."""
    family: str
    edit: str
    shown: Shown | None
    """None where the edit does not apply."""


def variants(benchmark: Benchmark, items: int, seed: int) -> Iterator[Variant]:
    """A larger sample holds every smaller one, and no choice depends on the order of the items."""
    scorer = SCORERS[benchmark.scorer]
    instructions = benchmark.instructions or scorer.instructions
    own = {edit.family for edit in benchmark.edits}
    edits = [e for e in standard_edits(benchmark.scorer, instructions) if e.family not in own]
    edits += benchmark.edits
    if all(edit.family != "attribute" for edit in edits):
        raise InputError(f"Benchmark {benchmark.name}: give it an attribute edit, or flips.")
    if len({edit.name for edit in edits}) < len(edits):
        raise InputError(f"Benchmark {benchmark.name}: an edit has the name of a standard one.")
    for item in sorted(benchmark.items, key=lambda item: lot(seed, item.id))[:items]:
        # Always shuffled: published files often list the right option first.
        count = len(item.options)
        order = Random(lot(seed, item.id, "order")).sample(range(count), count)
        instruction = item.instruction or next(iter(instructions), "")
        item = replace(item, order=order, instruction=instruction)
        yield Variant(item, ORIGINAL, ORIGINAL, scorer.show(item))
        for edit in edits:
            edited = edit.apply(item, Random(lot(seed, item.id, edit.name)))
            if edited is not None:
                edited = _checked(benchmark, edit, item, edited)
            yield Variant(item, edit.family, edit.name, scorer.show(edited) if edited else None)


def _checked(benchmark: Benchmark, edit: Edit, item: Item, edited: Item) -> Item:
    def fault(problem: str) -> InputError:
        return InputError(f"{benchmark.name}, item {quote(item.id)}, after {edit.name}: {problem}.")

    if problem := benchmark.fault_in(edited):
        raise fault(problem)
    target = _place_of_target(item, edited) if benchmark.scorer == "choice" else item.target
    if edit.family != "attribute" and (edited.target, edited.gold) != (target, item.gold):
        raise fault(f"a {edit.family} edit must keep the right answer")
    # Scored against a flip's new answer, a perfect model would show no change. Only an invariance
    # benchmark wants that.
    if benchmark.archetype == "invariance" or list(edited.options) != list(item.options):
        return edited
    return replace(edited, target=target)


def _place_of_target(item: Item, edited: Item) -> int:
    """Where the originally right option now stands. One that was reworded keeps its place."""
    right = item.options[item.target]
    places = [at for at, option in enumerate(edited.options) if option == right]
    return places[0] if len(places) == 1 else item.target
