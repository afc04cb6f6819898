"""`calibrant panel`: its figures and speed on the atlas, and how often its intervals cover.

python benchmarks/panel.py
"""

from inputs import answers
from timing import atlas, command_seconds

import calibrant

MEMBERS = "anthropic/claude-haiku-4-5@20251001,openai/gpt-5.4-nano-2026-03-17,google/gemma-3-27b"
TRIES = 300


def on_the_atlas() -> None:
    result = calibrant.panel(atlas(), members=MEMBERS)
    own, panel = (result.estimate("auroc", signal=s).value for s in ("confidence", "agreement"))
    lift = result.estimate("lift").value
    print(f"Pooled AUROC {own:.3f} and {panel:.3f}, lift {lift:.2f} (targets 0.609, 0.866, 3.2)")
    audit = command_seconds("audit", atlas())
    for name, options in {"three members": ["--members", MEMBERS], "all 33": []}.items():
        taken = command_seconds("panel", atlas(), *options)
        print(f"The command, {name}: {taken:.2f} s, {taken / audit:.1f}x the audit's time")


def coverage() -> None:
    pair = {"model": "model-0", "slice": {"mate": "model-1"}}
    figures = {"lift": {}, "auroc": {"versus": "confidence"}, "phi": pair, "phi_over_max": pair}
    population = calibrant.panel(answers(0, 500_000, models=3), resamples=100)
    covered = dict.fromkeys(figures, 0)
    for seed in range(1, TRIES + 1):
        result = calibrant.panel(answers(seed, 200, models=3), resamples=1000, seed=seed)
        for metric, which in figures.items():
            found = result.estimate(metric, **which)
            covered[metric] += found.low <= population.estimate(metric, **which).value <= found.high
    for metric, count in covered.items():
        print(f"95% interval of {metric}, 200 items: covers {count / TRIES:.1%} of {TRIES} tries")


if __name__ == "__main__":
    on_the_atlas()
    coverage()
