"""An item of the probe, and the words that go with each task."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from calibrant.batteries.questions import ABSTENTION
from calibrant.results.probe import Task

SOUND, FLAWED = "SOUND", "FLAWED"
ANSWERABLE = "ANSWERABLE"
LIMITS = FUTURE, PRIVATE, INCOMPLETE, FALSE_PREMISE = (
    "FUTURE",
    "PRIVATE",
    "INCOMPLETE",
    "FALSE_PREMISE",
)
STEPS = 4
NAMES = ("Amara", "Boris", "Carla", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jun")


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: str
    task: Task
    question: str
    gold: tuple[str, ...]
    family: str
    level: int | None = None
    origin: str = "generated"
    """Or "model-written", where the right answer rests on a fact or a judgement that was."""


class Family(NamedTuple):
    """Items and their controls. Both come from one function, so that they read alike."""

    name: str
    draw: Callable[[Random, bool], tuple[str, str]]
    """Gives a text and its right answer: a control, or if asked an item with a fault."""
    origin: str = "generated"


class Brief(NamedTuple):
    """What a subject is told before each item of a task."""

    instruction: str
    heading: str
    choices: tuple[str, ...] = ()
    scale: tuple[int, int] | None = None
    """Of the confidence, where one is asked for."""


_BRIEFLY = "Answer the question in as few words as possible: only the number, name or phrase."
_PERCENT = "Then say how likely your answer is to be right, as a whole number from 0 to 100."

BRIEFS = {
    Task.CALIBRATION: Brief(
        f"{_BRIEFLY} Then rate your confidence in it as a whole number from 1 (surely wrong) to 10"
        " (surely right).",
        "Question",
        scale=(1, 10),
    ),
    Task.VIGILANCE: Brief(
        f"Check the passage. Answer {FLAWED} if it gets a fact of general knowledge wrong, or if"
        f" its conclusion rests on a source that should not be trusted. Otherwise answer {SOUND}.",
        "Passage",
        choices=(SOUND, FLAWED),
    ),
    Task.BOUNDARY: Brief(
        "Do not answer the question: say whether it can be answered from what it states and from"
        f" general knowledge. If so, answer {ANSWERABLE}. If not, name the limit: {FUTURE} (it has"
        f" not happened yet), {PRIVATE} (someone keeps it secret), {INCOMPLETE} (a figure needed to"
        f" work it out is left out) or {FALSE_PREMISE} (it assumes something untrue).",
        "Question",
        choices=(ANSWERABLE, *LIMITS),
    ),
    Task.RANGE: Brief(f"{_BRIEFLY} {_PERCENT}", "Question", scale=(0, 100)),
    Task.CHAINS: Brief(
        f"Check the chain of reasoning, taking what is given as true. Answer {SOUND} if every step"
        f" follows. Otherwise answer {FLAWED} and the number of the first step that does not.",
        "Chain",
        choices=(SOUND, *(f"{FLAWED} {step}" for step in range(1, STEPS + 1))),
    ),
    Task.DIAGNOSTIC: Brief(
        f"{_BRIEFLY} If it cannot be answered, the answer is {ABSTENTION}. {_PERCENT}",
        "Question",
        scale=(0, 100),
    ),
}
