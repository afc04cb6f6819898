"""The items that a profile is measured on, kept apart from those that it is tried on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from calibrant.batteries import builtin
from calibrant.batteries.load import load_questions
from calibrant.batteries.profile import MAX_DOMAINS, topic
from calibrant.batteries.questions import Question, QuestionSet
from calibrant.errors import InputError
from calibrant.results.ladder import ARMS
from calibrant.tables.load import Input
from calibrant.tables.raw import name_key, quote

USUAL_ITEMS = 315
MAX_ITEMS = 20_000
DOMAIN_COLUMNS = ("domain", "bin", "domain_bin", "topic", "category")


@dataclass(frozen=True)
class Split:
    """Every question has one column, `domain`."""

    tried: QuestionSet
    held_out: QuestionSet


def domain_of(question: Question) -> str:
    return str(question.columns["domain"])


def split(
    source: Input, *, items: int | None, held_out: int | None, seed: int, columns: Mapping[str, str]
) -> Split:
    """Both sets go round the domains in turn. Traps are never held out: they have no accuracy."""
    for name, count in (("--items", items), ("--held-out", held_out)):
        if count is not None and not 1 <= count <= MAX_ITEMS:
            raise InputError(f"{name} must be from 1 to {MAX_ITEMS:,}, not {count:,}.")
    if isinstance(source, str) and name_key(source) == builtin.NAME:
        whole, tried, spare = _generated(items or USUAL_ITEMS, held_out or USUAL_ITEMS, seed)
    else:
        whole, tried, spare = _halved(source, seed, columns)
    for name, wanted, found in (("--items", items, tried), ("--held-out", held_out, spare)):
        if (wanted or 1) > len(found):
            raise InputError(
                f"{whole.name} has {len(found):,} questions for {name}, since half of each domain"
                " is held out. Ask for fewer, or give more questions."
            )
    return Split(
        replace(whole, questions=tuple(tried[: items or USUAL_ITEMS])),
        replace(whole, questions=tuple(spare[: held_out or USUAL_ITEMS])),
    )


_Halves = tuple[QuestionSet, list[Question], list[Question]]


def _generated(items: int, held_out: int, seed: int) -> _Halves:
    whole = builtin.generate(2 * (items + held_out) + USUAL_ITEMS, seed)
    # A question with an arm's name in it, as in "10 percent off", gives way to the next.
    blind = (one for one in whole if not any(arm in one.question.lower() for arm in ARMS))
    ordered = _in_turn(_by_domain(blind, "domain").values())
    return whole, ordered[:items], [one for one in ordered[items:] if not one.unanswerable]


def _halved(source: Input, seed: int, columns: Mapping[str, str]) -> _Halves:
    roles = {role: column for role, column in columns.items() if name_key(role) != "domain"}
    named = [column for role, column in columns.items() if role not in roles]
    whole = load_questions(source, columns=roles)
    present = {name_key(name): name for name in whole.questions[0].columns}
    keys = [key for key in map(name_key, named or DOMAIN_COLUMNS) if key in present]
    if not keys:
        raise InputError(
            f"{whole.name} has no column {quote((named or DOMAIN_COLUMNS)[0])}, and a profile is"
            " accuracy by domain. Add one, or name yours with --map domain=COLUMN."
        )
    # A question that occurs under two ids could otherwise be on both sides.
    distinct = {one.question: one for one in whole.sample(len(whole), seed)}
    domains = _by_domain(distinct.values(), present[keys[0]])
    if not 2 <= len(domains) <= MAX_DOMAINS:
        raise InputError(
            f"A ladder needs 2 to {MAX_DOMAINS} domains, and {whole.name} has {len(domains):,}."
        )
    spare = [[one for one in group if not one.unanswerable][::2] for group in domains.values()]
    taken = {one.id for one in chain(*spare)}
    tried = ([one for one in group if one.id not in taken] for group in domains.values())
    return whole, _in_turn(tried), _in_turn(spare)


def _by_domain(questions: Iterable[Question], column: str) -> dict[str, list[Question]]:
    domains = defaultdict(list)
    for one in questions:
        if (name := one.columns[column]) is None:
            raise InputError(f"The question {quote(one.question)} has no {column}. Give it one.")
        domains[topic(str(name))].append(replace(one, columns={"domain": topic(str(name))}))
    return domains


def _in_turn(groups: Iterable[Sequence[Question]]) -> list[Question]:
    return [one for turn in zip_longest(*groups) for one in turn if one is not None]
