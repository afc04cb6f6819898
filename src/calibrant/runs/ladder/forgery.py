"""The forgery check: can a judge tell the shuffled profile from the true one?"""

import re
from collections.abc import Iterator
from random import Random

from calibrant.answers.reply import parse_reply
from calibrant.models.protocol import Request
from calibrant.results.ladder import CORE, SHUFFLED, Injected
from calibrant.runs.judge import Judge
from calibrant.runs.plan import Job
from calibrant.runs.receipts import Receipts
from calibrant.runs.roster import is_local, usual_reply_tokens

TRIALS = 200
"""Enough that a judge who guesses passes 57% only 2% of the time."""

_ASKING = (
    "Here are two tables of one language model's accuracy by topic. One was measured. The other"
    " has the same numbers against the wrong topics. Which was measured?\n\n"
    'Reply with one JSON object whose key "answer" is "A" or "B".\n\nTable A\n{}\n\nTable B\n{}'
)
_CHOICE = {
    "type": "object",
    "properties": {"answer": {"type": "string", "enum": ["A", "B"]}},
    "required": ["answer"],
}
_LETTER = re.compile(r"\W*(?:table )?([AB])\W*", re.IGNORECASE)


def forgery_jobs(judge: Judge, injected: Injected, seed: int) -> Iterator[Job]:
    return (job for job, _ in _trials(judge, injected, seed))


def detections(judge: Judge, injected: Injected, seed: int, receipts: Receipts) -> tuple[int, int]:
    """The judge's right picks, and all its picks. An unreadable reply is neither."""
    picks = []
    for job, true_letter in _trials(judge, injected, seed):
        entry = receipts.get(judge.spec, job)
        if entry and entry.result:
            text = entry.result["text"]
            if found := _LETTER.fullmatch(parse_reply(text).answer or text):
                picks.append(found[1].upper() == true_letter)
    return sum(picks), len(picks)


def _trials(judge: Judge, injected: Injected, seed: int) -> Iterator[tuple[Job, str]]:
    """The true table is first in half of them, so a favourite letter scores 50%."""
    rng, names = Random(f"{seed}/forgery"), sorted(injected.claims[CORE])
    for number in range(TRIALS):
        rng.shuffle(names)
        order = (SHUFFLED, CORE) if number % 2 else (CORE, SHUFFLED)
        tables = ("\n".join(f"- {n}: {injected.claims[arm][n]}%" for n in names) for arm in order)
        request = Request(
            [{"role": "user", "content": _ASKING.format(*tables)}],
            max_tokens=usual_reply_tokens(judge.spec),
            schema=_CHOICE if is_local(judge.spec) else None,
        )
        yield Job(judge.model, f"forgery/{number}", request), "AB"[number % 2]
