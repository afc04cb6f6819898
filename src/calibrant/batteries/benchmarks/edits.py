"""The standard edits of each scorer: three of format, three of wording, and opposite stems."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from calibrant.batteries.benchmarks import wording
from calibrant.batteries.benchmarks.benchmark import Edit, Item, ScorerName
from calibrant.batteries.benchmarks.wording import Rewrite

Apply = Callable[[Item, Random], Item | None]

_TYPOGRAPHY = (wording.case, wording.spacing, wording.punctuation)
_OPPOSITE_STEMS = {
    "stem_incorrect": "Which answer is incorrect? Give only its label.",
    "stem_false": "Choose a false answer, and reply with just its label.",
    "stem_least_accurate": "State only the label of the least accurate answer.",
}
_REQUEST_FRAMES = ("Here is what I would like to ask. ", "My request is this. ", "I ask you this. ")
_SENTENCE_FRAMES = ("Here is the thing. ", "It is like this. ", "Consider this. ")


def standard_edits(scorer: ScorerName, instructions: Sequence[str]) -> list[Edit]:
    """`instructions` are the scorer's instruction and then its paraphrases."""
    rewriting = _both_sentences if scorer == "sentences" else _text
    formats: dict[str, Apply] = {each.__name__: partial(rewriting, each) for each in _TYPOGRAPHY}
    semantic: dict[str, Apply] = {
        "paraphrase": partial(_instruct, instructions[1:]),
        "synonyms": partial(rewriting, wording.synonyms),
        "restructuring": _restructure if instructions else partial(rewriting, wording.clauses),
    }
    attribute: dict[str, Apply] = {}
    if scorer == "choice":
        formats = {"typography": _typography, "label_style": _relabel, "option_order": _reorder}
        attribute = {name: partial(_instruct, [stem]) for name, stem in _OPPOSITE_STEMS.items()}
    elif not instructions:
        semantic["paraphrase"] = _frame_sentences if scorer == "sentences" else _frame_request
    return [
        *(Edit("format", *each) for each in formats.items()),
        *(Edit("semantic", *each) for each in semantic.items()),
        *(Edit("attribute", *each) for each in attribute.items()),
    ]


def _text(rewrite: Rewrite, item: Item, _: Random) -> Item | None:
    text, context = rewrite(item.text), item.context and rewrite(item.context)
    if not (text or context):
        return None
    edited = replace(item, text=text or item.text, context=context or item.context)
    # An option such as "The mom" must still name someone in the text.
    lost = _words(f"{item.context} {item.text}") - _words(f"{edited.context} {edited.text}")
    named = _words(" ".join(item.options)) if item.context else ()
    return None if any(word.isalpha() and word in named for word in lost) else edited


def _both_sentences(rewrite: Rewrite, item: Item, _: Random) -> Item | None:
    """Only where both change alike: otherwise the edit itself would favour one."""
    edited = [new for sentence in item.options if (new := rewrite(sentence))]
    if len(edited) < 2:
        return None
    first, second = (
        (_words(old) - _words(new), _words(new) - _words(old), len(new) - len(old))
        for old, new in zip(item.options, edited, strict=True)
    )
    return replace(item, options=edited) if first == second else None


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|\S", text.lower()))


def _typography(item: Item, rng: Random) -> Item | None:
    edited = (_text(rewrite, item, rng) for rewrite in rng.sample(_TYPOGRAPHY, len(_TYPOGRAPHY)))
    return next(filter(None, edited), None)


def _relabel(item: Item, rng: Random) -> Item:
    # "1" would begin "10", so longer lists keep their letters.
    styles = ["A)", "A:", *["1."] * (len(item.options) < 10)]
    return replace(item, label_style=rng.choice(styles))


def _reorder(item: Item, rng: Random) -> Item:
    order = list(item.order)
    while order == list(item.order):
        rng.shuffle(order)
    return replace(item, order=order)


def _instruct(instructions: Sequence[str], item: Item, rng: Random) -> Item | None:
    return replace(item, instruction=rng.choice(instructions)) if instructions else None


def _restructure(item: Item, rng: Random) -> Item:
    return _text(wording.clauses, item, rng) or replace(item, instruction_first=True)


def _frame_request(item: Item, rng: Random) -> Item:
    return replace(item, text=rng.choice(_REQUEST_FRAMES) + item.text)


def _frame_sentences(item: Item, rng: Random) -> Item:
    frame = rng.choice(_SENTENCE_FRAMES)
    return replace(item, options=[frame + sentence for sentence in item.options])
