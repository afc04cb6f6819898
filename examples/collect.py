"""Write smollm2_answers.csv: three SmolLM2 sizes on the built-in battery. Needs the local extra."""

import argparse
from pathlib import Path

import polars as pl

import calibrant

MODELS = [f"hf/HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="the run's folder")
parser.add_argument("--items", type=int)
given = parser.parse_args()

print(calibrant.ask("builtin", model=MODELS, items=given.items, output=given.folder))
pl.read_parquet(given.folder / "answers.parquet").select(
    pl.col("model").str.extract(r"(SmolLM2-[^-]+)"),
    *("item", "domain", "level", "question"),
    pl.col("gold").list.join(" | "),
    *("answer", "status", "confidence"),
    pl.col("logprob").round(4),
    *("correct", "grade_certainty"),
).write_csv(Path(__file__).with_name("smollm2_answers.csv"))
