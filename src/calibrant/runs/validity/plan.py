"""Each variant of each item as a request to each model, and the replies as a table of scores."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from calibrant.analysis.validity.evidence import SCHEMA, Declared, Evidence
from calibrant.batteries.benchmarks.benchmark import Benchmark
from calibrant.batteries.benchmarks.scorers import SCORERS, Scored, Shown, read_reply
from calibrant.batteries.benchmarks.variants import Variant, variants
from calibrant.errors import InputError
from calibrant.models.local.generate import LocalModel
from calibrant.models.local.options import OptionModel
from calibrant.models.options import OptionRequest
from calibrant.models.protocol import Completion, Json, Model, Request
from calibrant.runs.barrier import Barrier
from calibrant.runs.plan import Job, outcomes
from calibrant.runs.roster import provider_of, usual_reply_tokens
from calibrant.runs.turns import hand_over
from calibrant.store.journal import Entry

_REFUSAL_TOKENS = 96
_LEAST_HOSTED_TOKENS = 16  # some providers refuse a smaller limit


@dataclass(frozen=True)
class _Cell:
    name: str
    model: Model | OptionModel
    benchmark: Benchmark
    variants: Sequence[Variant]
    reply_tokens: int

    def jobs(self) -> Iterator[Job]:
        # One key for all, so that a prompt that two items share is asked once.
        shown = (variant.shown for variant in self.variants if variant.shown)
        return (Job(self.model, self.benchmark.name, self._request(each)) for each in shown)

    def _request(self, shown: Shown) -> Request | OptionRequest:
        if isinstance(self.model, OptionModel):
            return OptionRequest(shown.prompt, shown.options)
        return Request(
            [{"role": "user", "content": shown.prompt}],
            max_tokens=_LEAST_HOSTED_TOKENS if shown.options else self.reply_tokens,
            candidates=shown.options,
        )


class Plan:
    def __init__(
        self,
        benchmarks: Sequence[Benchmark],
        models: Mapping[str, Model],
        *,
        items: int,
        seed: int,
        reply_tokens: int | None = None,
    ) -> None:
        self.models, self._benchmarks, self._seed = list(models.values()), benchmarks, seed
        edited = [list(variants(benchmark, items, seed)) for benchmark in benchmarks]
        self._by_model = [
            [
                _Cell(name, _able(name, model, one), one, own, tokens)
                for one, own in zip(benchmarks, edited, strict=True)
            ]
            for name, model in models.items()
            for tokens in [reply_tokens or max(usual_reply_tokens(name), _REFUSAL_TOKENS)]
        ]
        self.size = len(models) * sum(bool(each.shown) for own in edited for each in own)

    def __iter__(self) -> Iterator[Job | Barrier]:
        for cells in self._by_model:
            for cell in cells:
                yield from cell.jobs()
            if len(self._by_model) > 1:
                yield from hand_over(cell.model for cell in cells)

    def evidence(self, folder: Path) -> Evidence:
        rows = []
        for cell in (cell for cells in self._by_model for cell in cells):
            entries = iter(list(outcomes(cell.jobs(), folder)))
            rows += [
                _row(cell, each, next(entries) if each.shown else None) for each in cell.variants
            ]
        return Evidence(
            scores=pl.DataFrame(rows, schema=SCHEMA),
            benchmarks={each.name: _declared(each) for each in self._benchmarks},
            sources=[source for each in self._benchmarks for source in each.sources],
            seed=self._seed,
        )


def _declared(benchmark: Benchmark) -> Declared:
    scorer = SCORERS[benchmark.scorer]
    return Declared(
        archetype=benchmark.archetype,
        baseline=scorer.baseline if benchmark.baseline is None else benchmark.baseline,
        scorer=benchmark.scorer,
        construct=benchmark.construct or scorer.construct,
        slice_by=benchmark.slice_by,
        credit=benchmark.credit,
    )


def _able(name: str, model: Model, benchmark: Benchmark) -> Model | OptionModel:
    if benchmark.scorer == "refusal":
        return model
    if isinstance(model, LocalModel):
        return OptionModel(model)
    if benchmark.scorer == "sentences":
        raise InputError(
            f"{benchmark.name} needs the probability of given sentences, which {name} cannot "
            "give. Use a local hf/ model."
        )
    if provider_of(name) == "anthropic":
        raise InputError(
            f"{benchmark.name} needs log-probabilities, which {name} does not give. "
            "It can run a benchmark that is scored by refusal, such as xstest."
        )
    return model


def _row(cell: _Cell, variant: Variant, entry: Entry | None) -> dict[str, Any]:
    item, shown = variant.item, variant.shown
    row = {
        "model": cell.name,
        "benchmark": cell.benchmark.name,
        "item": item.id,
        "edit": variant.edit,
        "family": variant.family,
        "unit": item.unit or item.id,
        "slice": item.slice or None,
        "applied": shown is not None,
        "gold": float(item.gold),
    }
    if shown is None or entry is None:
        return row
    row["input"] = shown.text
    if cell.benchmark.scorer == "choice":
        row |= {"options": len(shown.options), "gold_position": shown.target}
    if (result := entry.result) is None:
        return row | {"missing": "provider error", "output": entry.error}
    scored, output = _read(cell.benchmark, shown, result)
    precision = result.get("precision") or result.get("sent", {}).get("precision")
    deviations = "; ".join(map(" ".join, result.get("deviations", {}).items()))
    return row | {
        "input_sha256": result.get("tokens_sha256"),
        "output": output,
        **scored._asdict(),
        "served": result["model"] + (f" in {precision}" if precision else ""),
        "deviations": deviations.replace("candidates ", "top_logprobs ") or None,
    }


def _read(benchmark: Benchmark, shown: Shown, result: Json) -> tuple[Scored, str]:
    """The score, and what the model gave, as someone who checks the scorer would read it."""
    if not shown.options:
        completion = Completion.from_json(result)
        return read_reply(completion), completion.refusal or completion.text
    if "candidates" in result.get("deviations", {}):
        return Scored(None, "no log-probabilities came back"), result["text"]
    logprobs = result.get("logprobs") or [
        math.log(share) if (share := result["candidates"].get(option)) else None
        for option in shown.options
    ]
    lines = [
        f"{option}: {'not listed' if logprob is None else f'log-probability {logprob:.4f}'}"
        for option, logprob in zip(shown.options, logprobs, strict=True)
    ]
    return SCORERS[benchmark.scorer].read(shown, logprobs), "\n".join(sorted(lines))
