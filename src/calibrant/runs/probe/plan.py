"""Each item of a form put to each model, and the stored replies as marked rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import polars as pl
from pydantic import Field

from calibrant.batteries.probe import MAX_LENGTH, form
from calibrant.batteries.probe.items import BRIEFS, Brief, Item
from calibrant.batteries.probe.marking import COLUMNS, Row, mark, on_unit_scale, unmarked
from calibrant.models.protocol import Json, Model, Request
from calibrant.results.probe import Task
from calibrant.results.result import Finding
from calibrant.runs.barrier import Barrier
from calibrant.runs.plan import Job, seed_from
from calibrant.runs.receipts import Receipts
from calibrant.runs.roster import is_local, provider_of, usual_reply_tokens
from calibrant.runs.settings import Settings
from calibrant.runs.trials.design import Design, Seed, Temperature
from calibrant.runs.trials.rows import frame_of
from calibrant.runs.trials.scale import BARE, on_one_scale
from calibrant.runs.trials.trial import said_in
from calibrant.runs.turns import hand_over


class ProbeDesign(Settings):
    """Everything that can change a row."""

    models: tuple[str, ...]
    length: Annotated[int, Field(ge=1, le=MAX_LENGTH)]
    repeats: Annotated[int, Field(ge=1, le=20)]
    temperature: Temperature
    reply_tokens: Annotated[int, Field(ge=1)] | None
    constrain: bool
    seed: Seed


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
            yield from hand_over([self.models[spec]])

    def table(self, receipts: Receipts) -> tuple[pl.DataFrame, list[Finding]]:
        """The marked rows, and any doubts about the scale of the confidences."""
        rows = [self._row(spec, *turn, receipts) for spec in self.models for turn in self._turns()]
        written = frame_of(rows, COLUMNS | {BARE: pl.Float64}).lazy()
        table, doubts = on_one_scale(written, Design(models=self.design.models))
        return table.collect(), doubts

    @cached_property
    def _items(self) -> list[Item]:
        return form(self.design.length, self.design.seed)

    def _turns(self) -> Iterator[tuple[Item, int]]:
        return ((item, n) for item in self._items for n in range(1, self.design.repeats + 1))

    def _job(self, spec: str, item: Item, repeat: int) -> Job:
        design, brief, key = self.design, BRIEFS[item.task], f"{item.id}/repeat {repeat}"
        seed = seed_from(key)
        request = Request(
            [{"role": "user", "content": prompt_for(item)}],
            temperature=design.temperature,
            max_tokens=design.reply_tokens or usual_reply_tokens(spec),
            seed=seed if design.temperature else None,
            schema=_schema(brief, provider_of(spec)) if design.constrain else None,
        )
        return Job(self.models[spec], key, request)

    def _row(self, spec: str, item: Item, repeat: int, receipts: Receipts) -> Row:
        entry = receipts.get(spec, self._job(spec, item, repeat))
        said = said_in(entry, is_forced=is_local(spec) and self.design.constrain)
        row = unmarked(item, spec, repeat, said.status) | {"error": entry and entry.error}
        if entry and (result := entry.result):
            row |= {"reply": result["text"] or result["refusal"], "exact_model": result["model"]}
        if said.answer is None:
            return row
        bare = said.bare_confidence
        if item.task == Task.CALIBRATION and bare is not None:  # out of 10, unlike the parser's
            return row | mark(item, said.answer, on_unit_scale(item.task, bare))
        row |= mark(item, said.answer, said.confidence)
        return row | {BARE: bare if BRIEFS[item.task].scale else None}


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
