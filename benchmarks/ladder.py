"""The ladder's false-alarm rate and power, on simulated ladders of the paper's size.

python benchmarks/ladder.py [LADDERS]   simulates that many for each line; 200 by default
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from calibrant.analysis.ladder import contrasts
from calibrant.analysis.ladder.power import DETECTABLE, confirmable, items_needed
from calibrant.analysis.ladder.rows import read_rows

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from ladder_subjects import simulated

NULLS = {
    "63% right": {"accuracy": 1.0},
    "82% right": {"accuracy": 2.9},
    "63 items": {"items": 63},
    "2% of rows vary": {"changing": 0.02},
    "batches drift": {"drift": 0.5, "nested": True},
}


def primary(seed, batches=None, **settings):
    rows = simulated(seed, **settings)
    if batches:
        rows = rows.with_columns(pl.col("batch").rank("dense") % batches)
    frame = read_rows(rows, columns={}, scale=None).frame
    return contrasts.primary_contrasts(frame, "confirmatory")


def nulls(count):
    for name, settings in NULLS.items():
        runs = [primary(seed, **settings) for seed in range(count)]
        rules = {
            "confirmatory": lambda e: e.comparison.significant and e.value > 0,
            "significant either way": lambda e: e.comparison.significant,
            "the same by item alone": lambda e: (e.comparison.p_holm or 1) < 0.05,
        }
        rates = (f"{k} {np.mean([any(map(f, r)) for r in runs]):.1%}" for k, f in rules.items())
        print(f"null, {name}: {', '.join(rates)}", flush=True)


def power(count):
    """Plants the gain, or runs the items, that a typical ladder with no effect says it needs."""
    with_gain, without = (primary(0, gain=g, accuracy=1.0, items=20_000)[0] for g in (0.35, 0))
    per_gain = (with_gain.value - without.value) / 0.35

    def stated(figure, **design):
        return np.median([figure(primary(10**6 + n, accuracy=1.0, **design)) for n in range(40)])

    cases = [
        ("detectable", stated(lambda run: DETECTABLE * max(e.difference.error for e in run)), {}),
        *(
            ("confirmable", stated(confirmable, **design), design)
            for design in ({}, {"items": 126}, {"batches": 4})
        ),
        ("worthwhile", 0.05, {"items": round(stated(items_needed) * 15 / 14)}),  # with its traps
    ]
    for name, effect, design in cases:
        runs = [primary(n, gain=effect / per_gain, accuracy=1.0, **design) for n in range(count)]
        raw = np.mean([each.comparison.p < 0.05 for run in runs for each in run])
        repaired = np.mean([all(each.comparison.significant for each in run) for run in runs])
        print(
            f"{name} gain of {effect:.3f} {design or ''}: one uncorrected contrast {raw:.1%},"
            f" repaired {repaired:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    ladders = int(sys.argv[1]) if sys.argv[1:] else 200
    nulls(ladders)
    power(ladders)
