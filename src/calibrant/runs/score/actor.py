"""The baselines that the acting model gives: its stated confidence, and its calls made again."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calibrant.answers.reply import parse_reply, without_reasoning
from calibrant.errors import InputError
from calibrant.models.protocol import Completion, Model, Request
from calibrant.runs.plan import Job
from calibrant.runs.roster import is_local, usual_reply_tokens
from calibrant.store.journal import Entry
from calibrant.surrogate.forms import calls_in
from calibrant.surrogate.prompt import turns
from calibrant.surrogate.step import Call, Step, call_of
from calibrant.surrogate.writing import Written

MOST_SAMPLES = 100

_QUESTION = (
    "How likely is it that this is exactly what was asked, with every value right? Reply with one "
    'JSON object that has the key "confidence": a whole number from 0 to 100.'
)
_CONFIDENCE = {
    "type": "object",
    "properties": {"confidence": {"type": "integer", "minimum": 0, "maximum": 100}},
    "required": ["confidence"],
}
_JSON_START = re.compile(r"(?:\A|<tool_call>|```(?:json)?)\s*(?=[\[{])")


@dataclass(frozen=True)
class Actor:
    spec: str
    model: Model
    samples: int
    seed: int

    def jobs(self, step: Step) -> Iterator[Job]:
        """The confidence, then the samples. Rows with one context share their samples."""
        local, text = is_local(self.spec), Written(step.calls, step.schemas).text
        context, room = turns(step, step.messages), usual_reply_tokens(self.spec)
        asking = [{"role": "assistant", "content": text}, {"role": "user", "content": _QUESTION}]
        schema = _CONFIDENCE if local else None
        yield Job(
            self.model, "confidence", Request(context + asking, max_tokens=room, schema=schema)
        )
        # A local model's template may ignore tools, so they are written into its messages.
        tools = [{"type": "function", "function": tool} for tool in step.tools]
        for number in range(self.samples):
            request = Request(
                context if local else step.messages,
                temperature=1.0,
                # Room for the call itself, in steps coarse enough that most rows ask the same.
                max_tokens=room * (2 + len(text) // (2 * room)),
                seed=self.seed * MOST_SAMPLES + number,
                tools=() if local else tools,
            )
            yield Job(self.model, f"sample {number}", request)


def baselines(step: Step, entries: Sequence[Entry]) -> dict[str, float | None]:
    """From the entries of `Actor.jobs`. A sample with no call disagrees; a failure is left out."""
    stated, *samples = (each.result and Completion.from_json(each.result) for each in entries)
    own = _canonical(step.calls)
    agree = [_canonical(_calls(sample)) == own for sample in samples if sample]
    return {
        "confidence": parse_reply(stated.text).confidence if stated else None,
        "self_consistency": sum(agree) / len(agree) if agree else None,
    }


def _calls(completion: Completion) -> list[Call]:
    if completion.tool_calls:
        return [call_of(each.name, each.arguments) for each in completion.tool_calls]
    text, calls = without_reasoning(completion.text)[0], []
    for found in _JSON_START.finditer(text):
        try:
            calls += calls_in(json.JSONDecoder().raw_decode(text, found.end())[0])
        except (ValueError, RecursionError, InputError):
            return []
    return calls


def _canonical(calls: Sequence[Call]) -> list[str]:
    """The same whatever the order of the calls and of their arguments."""
    return sorted(Written([call], {}).text for call in calls)
