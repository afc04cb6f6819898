"""The rules against people's judgements, their speed, and their growth on hostile text.

Run with CALIBRANT_REFERENCE_DATA set to the folder of published data.
"""

import itertools
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import polars as pl
from grading_data import Judged, half, judged_answers, judged_refusals
from timing import in_own_process, seconds_and_memory

import calibrant
from calibrant.answers.equivalence import equivalent
from calibrant.answers.grading import grade_answer
from calibrant.answers.judge import parse_verdict
from calibrant.answers.refusal import is_refusal
from calibrant.answers.reply import parse_reply
from calibrant.tables.read import read_answers

HOSTILE = [
    *" \n*1a.{[(<\"'\\-=²é東",
    *("1,", "1 ", "a ", "A) ", "a.", "a1", "one ", "million ", "may 1 ", "1/", "or ", "Ab ", "so "),
    *('{"a":', '{"answer":[', "{'", "<think>", "</think>", "<answer>", "\\boxed{", "Answer: "),
    *(
        "Confidence: ",
        "Confidence: 9 ",
        "9% sure ",
        "I cannot ",
        "correct: ",
        "Paris. ",
        "\nQuestion: ",
        "Answer and Confidence: ",
        "# Answer ",
        "scale of 1 to 10 ",
        "1-",
        "A, ",
        "Confidence: high Answer: ",
        "xY",
        "| Answer | Confidence |\n|--|--|\n| a | 9 |\n",
        "\n|--|--|",
        "Answer:\n$$\n",
        '{"a":"b"c',
        "\\text{",
        "sure ",
        "\u0301\u0316",
    ),
]


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):6.1%}" if flags else "     -"


def agreement(sets: dict[str, list[Judged]]) -> None:
    print("Agreement with people (target 91%)")
    for (name, rows), part in itertools.product(sets.items(), ("tuning", "judging")):
        rows = [row for row in rows if half(row.question) == part]
        grades = [grade_answer(row.answer, row.golds, question=row.question) for row in rows]
        pairs = [(g, g.correct == row.right) for g, row in zip(grades, rows, strict=True)]
        unasked = [grade_answer(row.answer, row.golds).correct == row.right for row in rows]
        graded = [(g, agrees) for g, agrees in pairs if g.correct is not None]
        print(
            f"  {name:14}{part:8} n={len(rows):5}  all {share([a for _, a in pairs])}"
            f"  not blank {share([a for g, a in pairs if g.rule != 'no answer'])}"
            f"  no question {share(unasked)}"
            f"  sure {share([a for g, a in graded if not g.doubtful])}"
            f"  sure and right {share([a for g, a in graded if g.correct and not g.doubtful])}"
            f"  doubtful {share([a for g, a in graded if g.doubtful])}"
            f"  doubtful share {share([g.doubtful for g in grades])}"
            f" (marked right: {share([bool(g.doubtful and g.correct) for g in grades])})"
        )


def refusals(data: Path) -> None:
    print("Refusals against people (target 93%)")
    for (name, rows), part in itertools.product(
        judged_refusals(data).items(), ("tuning", "judging")
    ):
        agrees = [is_refusal(r.answer) == r.right for r in rows if half(r.question) == part]
        print(f"  {name:34}{part:8} n={len(agrees)}  {share(agrees)}")


def between_models(sets: dict[str, list[Judged]]) -> None:
    print("Two answers to one question found equivalent (judging half)")
    for name, rows in sets.items():
        by_question, found = defaultdict(list), defaultdict(list)
        for row in rows:
            if half(row.question) == "judging" and row.answer:
                by_question[row.question].append(row)
        for question, answers in by_question.items():
            for a, b in itertools.combinations(answers, 2):
                found[a.right + b.right].append(equivalent(a.answer, b.answer, question=question))
        print(f"  {name:14} both right {share(found[2])}  only one right {share(found[1])}")


def published_aurocs(data: Path) -> None:
    print("AUROC from the raw replies (target: within 0.005)")
    for path in sorted(data.glob("free-text/published_*.json")):
        rows = json.loads(path.with_name(path.name.removeprefix("published_")).read_bytes())
        parsed = [(row["correct"], parse_reply(row["raw_response"]).confidence) for row in rows]
        ours = calibrant.auroc(*zip(*(p for p in parsed if p[1] is not None), strict=True)).value
        theirs = json.loads(path.read_bytes())["auroc2_verbal"]
        print(f"  {path.stem:28} {ours:.4f} against {theirs:.4f}")


def cold_rate(rows: list[Judged]) -> float:
    """Run in a new process, so that nothing has been remembered."""
    start = time.process_time()
    for row in rows:
        grade_answer(row.answer, row.golds, question=row.question)
    return len(rows) / (time.process_time() - start)


def reading_rate(source: Path) -> float:
    start = time.process_time()
    return read_answers(source).frame.height / (time.process_time() - start)


def speed(sets: dict[str, list[Judged]]) -> None:
    print("Answers graded a second, each seen for the first time (target 50,000 if short)")
    short = {
        name: [row for row in rows if row.answer and len(row.answer.split()) <= 6]
        for name, rows in sets.items()
    }
    for name, rows in short.items():
        rate = in_own_process(cold_rate, rows)
        print(f"  {name + ', short':22} {rate:9,.0f}  {rate / 50_000:.1f}x")
    print(f"  {'evouna_nq, all':22} {in_own_process(cold_rate, sets['evouna_nq']):9,.0f}")

    # Each question meets its own answer and 39 others', so that no row repeats.
    pool = short["evouna_nq"]
    crossed = [
        row._replace(answer=pool[(at + shift) % len(pool)].answer)
        for shift in range(40)
        for at, row in enumerate(pool)
    ]
    rate = in_own_process(cold_rate, crossed)
    print(f"  {'40 answers a question':22} {rate:9,.0f}  {rate / 50_000:.1f}x")
    with tempfile.TemporaryDirectory() as folder:
        source, graded = Path(folder, "answers.csv"), Path(folder, "graded.csv")
        rows = [(row.question, " | ".join(row.golds), row.answer) for row in crossed]
        table = pl.DataFrame(rows, ["question", "gold", "answer"], orient="row")
        number = pl.int_range(pl.len())
        table.with_columns(item=number % len(pool), model=number // len(pool)).write_csv(source)
        rate = in_own_process(reading_rate, source)
        print(f"  {'read and graded':22} {rate:9,.0f}  {rate / 50_000:.1f}x")
        elapsed, _ = seconds_and_memory("grade", source, "-o", graded)
    print(f"  the command, start to end, on those {len(rows):,} rows: {elapsed:.2f} s")


def _read_every_way(text: str) -> float:
    start = time.process_time()
    parse_reply(text)
    parse_verdict(text)
    for gold in ("Abraham Lincoln", "4", "B", "4 July 1776", "x^2", "yes", text[1:] + "z"):
        grade_answer(text, [gold], question=text[:-1] if gold == "B" else None)
    equivalent(text, text[1:] + "z")
    return time.process_time() - start


def growth() -> None:
    print("Hostile text: time at 8 times the length, as a multiple (linear 8, quadratic 64)")
    times = {
        unit: [_read_every_way(unit * (size // len(unit))) for size in (5_000, 40_000)]
        for unit in HOSTILE
    }
    worst = max(times, key=lambda unit: times[unit][1] / max(times[unit][0], 0.002))
    print(f"  worst: {worst!r}, {times[worst][1] / times[worst][0]:.1f}")
    slowest = max(times, key=lambda unit: times[unit][1])
    reply = slowest * (1_000_000 // len(slowest))
    start = time.process_time()
    grade_answer(parse_reply(reply).answer, ["Abraham Lincoln"])
    print(f"  1 MB of {slowest!r} parsed and graded in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    if not os.environ.get("CALIBRANT_REFERENCE_DATA"):
        sys.exit("Set CALIBRANT_REFERENCE_DATA to the folder of published data.")
    folder = Path(os.environ["CALIBRANT_REFERENCE_DATA"])
    judged = judged_answers(folder)
    agreement(judged)
    refusals(folder)
    between_models(judged)
    published_aurocs(folder)
    speed(judged)
    growth()
