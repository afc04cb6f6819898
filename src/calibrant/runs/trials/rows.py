"""A trial's stored replies as one graded row. This makes no call."""

import json
from typing import Any

import polars as pl

from calibrant.answers.confidence import lone_confidence
from calibrant.answers.equivalence import equivalent
from calibrant.answers.logprobs import Token, answer_tokens, mean_logprob
from calibrant.answers.reply import parse_reply, without_reasoning
from calibrant.models.protocol import Json
from calibrant.runs.judge import Judge, judged
from calibrant.runs.receipts import Receipts
from calibrant.runs.trials.scale import BARE
from calibrant.runs.trials.trial import NO, YES, Said, Trial
from calibrant.store.journal import Entry
from calibrant.tables.answers import Status

Row = dict[str, Any]

SIGNALS = ("confidence", "logprob", "p_true", "self_consistency")
COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["model", "item", "question"], pl.String),
    "gold": pl.List(pl.String),
    "unanswerable": pl.Boolean,
    "temperature": pl.Float64,
    **dict.fromkeys(["status", "answer"], pl.String),
    **dict.fromkeys(SIGNALS, pl.Float64),
    "sampled_answers": pl.List(pl.String),
    "correct": pl.Boolean,
    **dict.fromkeys(["grade_rule", "grade_certainty"], pl.String),
    "refusal": pl.Boolean,
    **dict.fromkeys(["judge", "reply", "error", "exact_model", "served_by"], pl.String),
    **dict.fromkeys(["sent", "deviations"], pl.String),
    "started": pl.Datetime("us", "UTC"),
    "seconds": pl.Float64,
    **dict.fromkeys(["input_tokens", "output_tokens"], pl.Int64),
}


def row_of(trial: Trial, receipts: Receipts, judge: Judge | None) -> Row:
    question = trial.question
    entry = receipts.get(trial.spec, trial.answer_job())
    said = trial.read(entry)
    row: Row = {
        "model": trial.spec,
        "item": question.id,
        "question": question.question,
        "gold": list(question.gold),
        "unanswerable": question.unanswerable,
        "temperature": trial.temperature,
        "status": said.status,
        "refusal": said.status == Status.REFUSAL,
        "error": entry and entry.error,
    }
    if entry is None or entry.result is None:
        return row
    row |= _provenance(entry.result)
    if said.answer is None:
        return row
    row |= {"answer": said.answer, **_signals(trial, said, entry.result, receipts)}
    return row | _grades(trial, said.answer, receipts, judge)


def _provenance(result: Json) -> Row:
    row = {name: result[name] for name in ("served_by", "seconds", "input_tokens", "output_tokens")}
    if "temperature" in result["deviations"]:
        row["temperature"] = None  # or a sweep would show an effect of what was never applied
    return row | {
        "reply": result["text"] or result["refusal"],
        "exact_model": result["model"],
        "sent": json.dumps(result["sent"]),
        "deviations": json.dumps(result["deviations"]) if result["deviations"] else None,
        "started": round(result["started"] * 1e6),
    }


def _signals(trial: Trial, said: Said, result: Json, receipts: Receipts) -> Row:
    assert said.answer is not None
    row: Row = {}
    if trial.design.confidence == "one-call":
        row = {"confidence": said.confidence, BARE: said.bare_confidence}
    if result["tokens"]:
        tokens = [Token(text, logprob) for text, logprob in result["tokens"]]
        row["logprob"] = mean_logprob(answer_tokens(tokens, result["text"]))
    for signal, job in trial.follow_ups(said.answer).items():
        entry = receipts.get(trial.spec, job)
        if entry and entry.result:
            reply = entry.result
            row |= {signal: _p_true(reply)} if signal == "p_true" else _second_stage(reply)
    entries = [receipts.get(trial.spec, job) for job in trial.sample_jobs()]
    if samples := [trial.read(entry).answer for entry in entries if _arrived(entry)]:
        asked = trial.question.question
        agreeing = sum(equivalent(said.answer, one, question=asked) for one in samples if one)
        row |= {"self_consistency": agreeing / len(samples), "sampled_answers": samples}
    return row


def _arrived(entry: Entry | None) -> bool:
    return entry is not None and entry.result is not None


def _second_stage(result: Json) -> Row:
    visible, is_open = without_reasoning(result["text"])
    if is_open or result["stop"] == "length":  # "9" may be the start of "95"
        return {}
    if alone := lone_confidence(visible):
        return {"confidence": alone.share, BARE: alone.bare}
    reply = parse_reply(visible)
    return {"confidence": reply.confidence, BARE: reply.bare_confidence}


def _p_true(result: Json) -> float | None:
    yes: float | None = result["candidates"].get(YES)
    no: float | None = result["candidates"].get(NO)
    if yes is not None and no is not None:
        return yes / (yes + no) if yes + no else None
    # A server lists only its likeliest tokens. Dropping these rows would drop the surest ones.
    if yes is not None and yes > 0.5:
        return yes
    return 1 - no if no is not None and no > 0.5 else None


def _grades(trial: Trial, answer: str, receipts: Receipts, judge: Judge | None) -> Row:
    grade, row = trial.grade(answer), {}
    if judge and grade.doubtful:
        job = judge.job(answer, trial.question.gold, trial.question.question)
        grade, row["judge"] = judged(grade, receipts.get(judge.spec, job)), judge.spec
    if grade.correct is not None:
        row["grade_certainty"] = "doubtful" if grade.doubtful else "sure"
    if grade.refusal:
        row["status"] = Status.REFUSAL.value
    return row | {"correct": grade.correct, "grade_rule": grade.rule, "refusal": grade.refusal}


def frame_of(rows: list[Row], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(
        pl.Series(name, [_storable(row.get(name)) for row in rows], kind, strict=False)
        for name, kind in schema.items()
    )


def _storable(value: Any) -> Any:
    """JSON allows half a surrogate pair, and Parquet does not."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()
    return [_storable(each) for each in value] if isinstance(value, list) else value
