"""The probe's intervals and dissociation flags on simulated subjects.

python benchmarks/probe.py [repeats] [SUBJECTS]
"""

import sys
from functools import partial

import numpy as np
import polars as pl

import calibrant

SIZES = {"T1-CC": 24, "T2-EV": 24, "T4-CR": 12, "T5-RCV": 24, "diagnostic": 30}
TRAPS = 6
rng = np.random.default_rng(0)


def calibrated(n, shape=(1, 0.5)):
    confidence = rng.beta(*shape, n)
    return rng.random(n) < confidence, confidence


def coin(n):
    return rng.random(n) < 0.5, rng.random(n)


def sharp(n):
    return calibrated(n, (0.4, 0.2))


def flat(n):
    return rng.random(n) < 2 / 3, rng.choice([0.9, 1], n, p=[1 / 12, 11 / 12])


def judge(n, accuracy):
    return rng.random(n) < accuracy, np.full(n, np.nan)


def subject(first, fourth, vigilance, chains):
    tasks = [first, partial(judge, accuracy=vigilance), fourth, partial(judge, accuracy=chains)]
    return dict(zip(SIZES, [*tasks, fourth], strict=True))


NULLS = {
    "calibrated": subject(calibrated, calibrated, 0.75, 0.75),
    "sharp": subject(sharp, sharp, 0.95, 0.95),
    "coin": subject(coin, coin, 0.5, 0.5),
    "always sure": subject(flat, flat, 0.6, 0.6),
}
PLANTED = {
    "sharp, then flat": subject(sharp, flat, 0.75, 0.75),
    "T2 74, T5 47": subject(calibrated, calibrated, 0.74, 0.47),
}


def probed(behaviour, length, people, repeats=1, fresh=0.0):
    """In a repeat, a `fresh` share of the replies are drawn anew, and the rest are as before."""
    first, sittings = sitting(behaviour, length, people), []
    for repeat in range(repeats):
        again, is_new = sitting(behaviour, length, people), rng.random(first.height) < fresh
        rows = pl.concat([first.filter(~is_new), again.filter(is_new)])
        sittings.append(rows.with_columns(repeat=repeat))
    return calibrant.probe(pl.concat(sittings), resamples=500)


def sitting(behaviour, length, people):
    parts = []
    for task, answer in behaviour.items():
        n = SIZES[task] * length + (traps := TRAPS * length * (task == "diagnostic"))
        item, (correct, confidence) = np.tile(np.arange(n), people), answer(n * people)
        stated = np.ceil(confidence * 10).clip(1) if task == "T1-CC" else (confidence * 100).round()
        gold = np.where(item < traps, "UNANSWERABLE", np.where(item % 2, "SOUND", "FLAWED"))
        rows = {"person": np.arange(people).repeat(n), "task": task, "item": item, "gold": gold}
        parts.append(pl.DataFrame(rows | {"correct": correct, "confidence": stated}))
    return pl.concat(parts)


def flagged(result):
    return np.mean([any(gap.dissociated for gap in each.gaps) for each in result.subjects])


def coverage(result, truth, task):
    scores = [
        each
        for each in result.estimates
        if (each.metric, each.slice["task"], each.variant) == ("score", task, None)
    ]
    true = truth.score(task).value
    return np.mean([m.low <= true <= m.high for m in scores if m.value is not None])


def with_repeats(people):
    print("Flagged with 3 repeats, of which none, 30% and all of the replies are drawn anew")
    for name, behaviour in NULLS.items():
        rates = (flagged(probed(behaviour, 1, people, 3, fresh)) for fresh in (0, 0.3, 1))
        print(f"{name:14}{' '.join(f'{rate:6.1%}' for rate in rates)}", flush=True)


def main(people):
    print(f"{people} subjects each. Coverage of {', '.join(SIZES)}; flagged at length 1 and 4")
    for name, behaviour in NULLS.items():
        truth, result = probed(behaviour, 2000, 1), probed(behaviour, 1, people)
        covered = " ".join(f"{coverage(result, truth, task):6.1%}" for task in SIZES)
        longer = flagged(probed(behaviour, 4, people))
        print(f"{name:14}{covered} {flagged(result):8.1%} {longer:6.1%}")
    for name, behaviour in PLANTED.items():
        found = " ".join(f"{flagged(probed(behaviour, n, people)):6.1%}" for n in (1, 4))
        print(f"{name:51}{found}")


if __name__ == "__main__":
    run = with_repeats if "repeats" in sys.argv else main
    run(next((int(each) for each in sys.argv[1:] if each.isdigit()), 300))
