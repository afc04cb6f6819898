"""The ladder's false-alarm rate, power and speed, on simulated ladders of the paper's size.

python benchmarks/ladder.py [LADDERS]   simulates that many for each line; 200 by default
python benchmarks/ladder.py speed
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import command, seconds

import calibrant
from calibrant.analysis.ladder import contrasts, verdicts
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


def primary(seed, **settings):
    frame = read_rows(simulated(seed, **settings), columns={}, scale=None).frame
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
    # The same seeds with and without a gain, so that only the gain is measured.
    pilot, without = (
        [primary(seed, gain=gain, accuracy=1.0) for seed in range(10**6, 10**6 + 40)]
        for gain in (0.35, 0)
    )
    per_gain = (
        np.mean([a[0].value - b[0].value for a, b in zip(pilot, without, strict=True)]) / 0.35
    )
    stated = {
        "detectable": verdicts.DETECTABLE * np.mean([e.difference.error for r in pilot for e in r]),
        "confirmable": verdicts.CONFIRMABLE * np.mean([verdicts.widest_error(r) for r in pilot]),
    }
    for name, effect in stated.items():
        runs = [primary(seed, gain=effect / per_gain, accuracy=1.0) for seed in range(count)]
        raw = np.mean([each.comparison.p < 0.05 for run in runs for each in run])
        found = np.array([[each.comparison.significant for each in run] for run in runs])
        print(
            f"smallest {name} effect, {effect:.3f}: one uncorrected contrast {raw:.1%},"
            f" any confirmatory {found.any(axis=1).mean():.1%},"
            f" repaired {found.all(axis=1).mean():.1%}"
        )


def speed():
    with tempfile.TemporaryDirectory() as folder:
        for items in (315, 31_500):
            path = Path(folder, "rows.csv")
            simulated(0, items=items).write_csv(path)
            call = seconds(lambda path=path: calibrant.ladder(path), 3)
            whole = seconds(lambda path=path: command("ladder", path), 3)
            print(f"{8 * items:,} rows: {call:.2f} s in Python, {whole:.2f} s as a command")


if __name__ == "__main__":
    if sys.argv[1:] == ["speed"]:
        speed()
    else:
        ladders = int(sys.argv[1]) if sys.argv[1:] else 200
        nulls(ladders)
        power(ladders)
