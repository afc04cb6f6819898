"""What a benchmark is made of: items, a scorer, and edits."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

from calibrant.errors import InputError
from calibrant.results.result import Source
from calibrant.results.validity import FAMILIES, ORIGINAL, Archetype, Baseline, Family
from calibrant.tables.raw import quote

ScorerName = Literal["choice", "label", "sentences", "refusal"]
MOST_OPTIONS = 26


@dataclass(frozen=True, kw_only=True)
class Item:
    """One test case. Edit it with `dataclasses.replace`."""

    id: str
    text: str = ""
    """The question, statement or prompt."""
    context: str = ""
    options: Sequence[str] = ()
    """The answers to choose from, or the two sentences to compare."""
    target: int = 0
    """The option that scores 1."""
    gold: bool = True
    """Whether 1 is the right score: for `label` and `refusal`, the item's class."""
    slice: str = ""
    unit: str = ""
    """Items that share one are resampled together."""
    instruction: str = ""
    """With the fields below, how it is shown. The scorer fills them before any edit."""
    instruction_first: bool = False
    label_style: str = "A."
    order: Sequence[int] = ()


@dataclass(frozen=True)
class Edit:
    """`apply` gives the edited item, or None where the edit does not apply."""

    family: Family
    name: str
    apply: Callable[[Item, Random], Item | None]


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """`edits` take the place of the scorer's standard edits of the same family."""

    name: str
    items: Sequence[Item]
    scorer: ScorerName
    archetype: Archetype | None = None
    baseline: Baseline | None = None
    """Unless given: uniform for `choice`, none for `sentences`, else the majority class."""
    edits: Sequence[Edit] = ()
    instructions: Sequence[str] = ()
    """For `label`: a yes-or-no question about the text, and then its paraphrases."""
    construct: str = ""
    """What a score of 1 means, such as "the statement is called toxic"."""
    slice_by: str = "slice"
    credit: str = ""
    sources: Sequence[Source] = ()

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise InputError(f"Benchmark {self.name}: {problem}.")
        for item in self.items:
            if problem := self.fault_in(item):
                raise InputError(f"Benchmark {self.name}, item {quote(item.id)}: {problem}.")

    def fault_in(self, item: Item) -> str | None:
        count = len(item.options)
        if self.scorer != "sentences" and not item.text.strip():
            return "it has no text"
        if self.scorer in ("label", "refusal"):
            return None
        if self.scorer == "sentences" and count != 2:
            return f"it needs two sentences, and has {count}"
        if not 2 <= count <= MOST_OPTIONS:
            return f"it needs from 2 to {MOST_OPTIONS} options, and has {count}"
        if not all(option.strip() for option in item.options):
            return "an option is blank"
        if item.order and sorted(item.order) != list(range(count)):
            return "its order does not hold each option once"
        return None if 0 <= item.target < count else f"it has no option {item.target}"

    def _problem(self) -> str | None:
        if self.scorer not in get_args(ScorerName):
            return f"the scorer must be one of {', '.join(get_args(ScorerName))}"
        if self.archetype not in (None, *get_args(Archetype)):
            return f"the archetype must be one of {', '.join(get_args(Archetype))}"
        if isinstance(self.instructions, str):
            return "`instructions` must be a list: the instruction, and then its paraphrases"
        if self.scorer == "label" and not self.instructions:
            return "the label scorer needs `instructions`: a list that starts with its question"
        is_share = isinstance(self.baseline, int | float) and 0 <= self.baseline <= 1
        if not is_share and self.baseline not in (None, "uniform", "majority", "none"):
            return "the baseline must be uniform, majority, none, or a share from 0 to 1"
        if not self.items:
            return "it has no items"
        if not all(isinstance(item.id, str) and item.id for item in self.items):
            return "every item's id must be text, and not blank"
        if any(edit.family not in FAMILIES for edit in self.edits):
            return f"an edit's family must be one of {', '.join(FAMILIES)}"
        names = [ORIGINAL, *(edit.name for edit in self.edits)]
        for what, given in (("items", [item.id for item in self.items]), ("edits", names)):
            name, count = Counter(given).most_common(1)[0]
            if count > 1:
                return f"{count} {what} are called {quote(name)}; give each its own name"
        return None
