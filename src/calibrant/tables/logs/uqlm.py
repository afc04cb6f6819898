"""UQLM's results, saved from `to_dict()` or `to_df()`."""

from collections.abc import Iterator
from dataclasses import replace
from types import NoneType
from typing import Any

import polars as pl

from calibrant.tables.answers import Status
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import records
from calibrant.tables.logs.records import Origin, Row, dig
from calibrant.tables.raw import Log, RawTable

_FAILED = "Unable to get response"
_SCORERS = (
    *("exact_match", "noncontradiction", "semantic_negentropy", "cosine_sim", "bert_score"),
    *("bleurt", "entailment", "semantic_sets_confidence", "normalized_probability"),
    *("min_probability", "sequence_probability", "probability_margin", "monte_carlo_probability"),
    *("mean_token_negentropy", "min_token_negentropy", "consistency_and_confidence"),
    *("semantic_density", "ensemble_score", "ensemble_scores"),
)
_LOG = Log(
    roles={"question": "prompt"},
    signal_advice="Run one of UQLM's scorers on the responses.",
    label_advice=(
        "UQLM has no labels: its 'exact_match' is agreement among samples. Give a second file "
        "with the columns 'prompt' and 'gold' (or 'correct')."
    ),
)


def recognises(first: Row) -> bool:
    return _is_result(first) or (bool(first) and all(map(_is_result, first.values())))


def read(file: JsonFile, origin: Origin) -> RawTable:
    first = file.first_object
    results = {None: first} if _is_result(first) else first
    rows = [row for model, result in results.items() for row in _rows(result, model)]
    table = records.log_table(origin.name, "response", list(enumerate(rows, 1)), _LOG)
    return replace(table, log=replace(_LOG, signals=_scorers(table)))


def from_frame(table: RawTable) -> RawTable:
    """A table that `to_df()` made, with its scorers as signals; any other table as it is."""
    header = table.header
    own_scorer = any(name in header for name in _SCORERS if name != "exact_match")
    if not (
        table.log is None
        and {"prompt", "response"} <= set(header)
        and (own_scorer or "sampled_responses" in header)
    ):
        return table
    log = replace(_LOG, signals=_scorers(table))
    failed = table.fetch(header.index("response")).cast(pl.String) == _FAILED
    if failed.any() and "status" not in header:
        status = pl.select(pl.when(failed).then(pl.lit(Status.PROVIDER_ERROR.value))).to_series()
        scores = {name: table.fetch(header.index(name)).set(failed, None) for name in log.signals}
        table = table.with_columns({"status": status, **scores})
    return replace(table, log=log)


def _is_result(value: Any) -> bool:
    return isinstance(dig(value, "data", "responses"), list) and "metadata" in value


def _scorers(table: RawTable) -> list[str]:
    """By name, because a column that the user added may have come from the gold answer."""
    judges = ("judge_", "avg", "max", "min", "median") if "judge_2" in table.header else ()
    return [
        n for n in table.header if n in (*_SCORERS, *judges) or n.removeprefix("judge_").isdigit()
    ]


def _rows(result: Row, model: str | None) -> Iterator[Row]:
    columns = {name: cells for name, cells in result["data"].items() if isinstance(cells, list)}
    if logprobs := dig(result, "metadata", "logprobs"):
        columns.setdefault("logprobs", logprobs)
    for cells in zip(*columns.values(), strict=True):
        given = dict(zip(columns, cells, strict=True))
        reply, prompt = given.pop("responses"), given.pop("prompts", None)
        row = {"model": model, "prompt": prompt, "response": reply}
        if reply == _FAILED:
            yield row | {"response": None, "status": Status.PROVIDER_ERROR.value}
            continue
        samples = [each for each in given.get("sampled_responses") or () if each != _FAILED]
        row["sampled_responses"] = samples or None
        row |= {name: v for name, v in given.items() if not isinstance(v, list | dict | NoneType)}
        yield row | records.token_signals(given.get("logprobs"), reply)
