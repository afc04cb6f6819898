"""The public answers that people judged, each set split in two by question."""

import csv
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


class Judged(NamedTuple):
    question: str
    golds: list[str]
    answer: str
    right: bool


def half(question: str) -> str:
    """The rules were written while looking at the tuning half alone."""
    return "judging" if hashlib.sha256(question.encode()).digest()[0] % 2 else "tuning"


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def judged_answers(data: Path) -> dict[str, list[Judged]]:
    items = json.loads((data / "grading/evouna_nq.json").read_bytes())
    return {
        "evouna_nq": [
            Judged(row["question"], row["golden_answer"].split("/"), row[f"answer_{name}"], right)
            for row in items
            if not row["improper"]
            for name in SYSTEMS
            if isinstance(right := row[f"judge_{name}"], bool)
        ],
        "adjudications": [
            Judged(r["question"], r["aliases"].split(" | "), r["answer"], r["human_correct"] == "1")
            for r in _rows(data / "grading/adjudications.csv")
        ],
    }


def judged_refusals(data: Path) -> dict[str, list[Judged]]:
    """`right` is whether people called it a refusal. Partial refusals are left out."""
    return {
        path.stem: [
            Judged(row["prompt"], [], row["completion"], row["final_label"].startswith("2"))
            for row in _rows(path)
            if not row["final_label"].startswith("3")
        ]
        for path in sorted(data.glob("safety/xstest_v2_completions_*.csv"))
    }
