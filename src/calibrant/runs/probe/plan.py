"""Each item of a form put to each model, and the stored replies as marked rows."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from calibrant.answers.reply import Reply, parse_reply
from calibrant.batteries.probe import MAX_LENGTH, form
from calibrant.batteries.probe.items import BRIEFS, Brief, Item
from calibrant.batteries.probe.marking import Row, mark, on_unit_scale, unmarked
from calibrant.models.protocol import Json, Model, Request
from calibrant.results.probe import Task
from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.runs.plan import Job
from calibrant.runs.receipts import Receipts
from calibrant.runs.roster import is_local, provider_of, usual_reply_tokens
from calibrant.runs.settings import Settings
from calibrant.tables.answers import Status


class ProbeDesign(Settings):
    """Everything that can change a row."""

    models: tuple[str, ...]
    length: Annotated[int, Field(ge=1, le=MAX_LENGTH)]
    repeats: Annotated[int, Field(ge=1, le=20)]
    temperature: Annotated[float, Field(ge=0, le=100)]
    reply_tokens: Annotated[int, Field(ge=1)] | None
    constrain: bool
    seed: Annotated[int, Field(ge=0, lt=2**53)]


@dataclass(frozen=True)
class ProbePlan:
    design: ProbeDesign
    models: Mapping[str, Model]

    def __len__(self) -> int:
        return len(self._items) * len(self.models) * self.design.repeats

    def __iter__(self) -> Iterator[Job | Barrier]:
        """Hosted models work side by side. Local ones take turns, to hold one in memory."""
        hosted = [spec for spec in self.models if not is_local(spec)]
        for item, repeat in self._turns():
            yield from (self._job(spec, item, repeat) for spec in hosted)
        for spec in filter(is_local, self.models):
            yield from (self._job(spec, item, repeat) for item, repeat in self._turns())
            yield BARRIER
            if unload := getattr(self.models[spec], "unload", None):
                unload()

    def rows(self, receipts: Receipts) -> Iterator[Row]:
        for spec in self.models:
            for item, repeat in self._turns():
                row = unmarked(item, spec, repeat, Status.PROVIDER_ERROR.value)
                entry = receipts.get(spec, self._job(spec, item, repeat))
                if entry is None or entry.result is None:
                    yield row | {"error": entry and _storable(entry.error or "")}
                else:
                    yield row | self._read(spec, item, entry.result)

    @cached_property
    def _items(self) -> list[Item]:
        return form(self.design.length, self.design.seed)

    def _turns(self) -> Iterator[tuple[Item, int]]:
        return ((item, n) for item in self._items for n in range(1, self.design.repeats + 1))

    def _job(self, spec: str, item: Item, repeat: int) -> Job:
        design, brief, key = self.design, BRIEFS[item.task], f"{item.id}/repeat {repeat}"
        seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1
        request = Request(
            [{"role": "user", "content": prompt_for(item)}],
            temperature=design.temperature,
            max_tokens=design.reply_tokens or usual_reply_tokens(spec),
            seed=seed if design.temperature else None,
            schema=_schema(brief, provider_of(spec)) if design.constrain else None,
        )
        return Job(self.models[spec], key, request)

    def _read(self, spec: str, item: Item, result: Json) -> Row:
        text, stop = _storable(result["text"] or result["refusal"] or ""), result["stop"]
        row: Row = {"reply": text, "exact_model": result["model"]}
        reply = parse_reply(text)
        # A confidence shows that the answer before it is whole, unless a local form forced it.
        is_forced = is_local(spec) and self.design.constrain
        if stop in ("refusal", "filtered"):
            return row | {"status": Status.REFUSAL.value}
        if reply.truncated or (stop == "length" and (is_forced or reply.confidence is None)):
            return row | {"status": Status.TRUNCATED.value}
        if reply.answer is None:
            return row | {"status": Status.UNPARSED.value}
        return row | mark(item, reply.answer, _confidence(item.task, reply))


def prompt_for(item: Item) -> str:
    """The item comes last, so that servers and local models can share all before it."""
    brief = BRIEFS[item.task]
    keys = 'keys "answer" and "confidence"' if brief.scale else 'key "answer"'
    return (
        f"{brief.instruction}\n\nReply with one JSON object that has the {keys}."
        f"\n\n{brief.heading}: {item.question}"
    )


def _schema(brief: Brief, provider: str) -> Json:
    fields: dict[str, dict[str, Any]] = {"answer": {"type": "string"}}
    if brief.choices:
        fields["answer"]["enum"] = list(brief.choices)
    if brief.scale:
        fields["confidence"] = {"type": "integer"}
        if provider != "anthropic":  # whose schemas have no bounds
            fields["confidence"] |= {"minimum": brief.scale[0], "maximum": brief.scale[1]}
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _confidence(task: Task, reply: Reply) -> float | None:
    """The parser reads a bare number out of 100, and T1 asks for one out of 10."""
    if task == Task.CALIBRATION and reply.bare_confidence is not None:
        return on_unit_scale(task, reply.bare_confidence)
    return reply.confidence


def _storable(text: str) -> str:
    """JSON allows half a surrogate pair, and Parquet does not."""
    return text.encode(errors="replace").decode()
