"""`certify` against its targets: false certificates, coverage on the atlas, and speed.

Exits 1 if violations exceed 5% by more than simulation error.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit
from timing import atlas, command_seconds, seconds

import calibrant
from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify.choice import Chooser
from calibrant.analysis.certify.population import populations
from calibrant.stats.certificate import FAILURE_CHANCE
from calibrant.stats.resample import Resampler
from calibrant.tables.read import read_answers
from calibrant.workflows import audit as audit_workflow

MAX_ERROR = 0.05
JUST_TOO_WRONG = 0.0505
TRUTH_ITEMS = 200_000


def columns(rng, items, noise, chance):
    """Two noisy views of each item's ease, one of them reversed, among pure noise."""
    ease = rng.normal(size=items)
    signals = {"good": ease + rng.normal(size=items), "reversed": rng.normal(size=items) - ease}
    signals |= {f"noise{at}": rng.normal(size=items) for at in range(noise)}
    return signals, chance(ease)


def flat(ease):
    return np.full(len(ease), 1 - JUST_TOO_WRONG)


def sloped(ease):
    return expit(2.6 + 1.2 * ease)


def signal_trials(items, noise, chance, trials, rng):
    """For each trial, the true error of what was certified (0 if nothing), and its coverage."""
    truth, true_chance = columns(rng, TRUTH_ITEMS, noise, chance)
    template = read_answers(
        pl.DataFrame({"correct": [True] * items} | {n: v[:items] for n, v in truth.items()}),
        signals=list(truth),
    )
    for trial in range(trials):
        signals, right = columns(rng, items, noise, chance)
        fresh = {signal.column: signals[signal.name] for signal in template.signals}
        frame = template.frame.with_columns(correct=rng.random(items) < right, **fresh)
        chooser = Chooser(
            signals=template.signals, max_error=MAX_ERROR, resampler=Resampler(seed=trial)
        )
        (group,) = populations(replace(template, frame=frame), pooled=False)
        candidate, gate = best(chooser, group)
        if gate:
            score = sum(weight * truth[signal.name] for signal, weight in candidate.weights.items())
            yield 1 - true_chance[score >= gate.threshold].mean(), gate.coverage
        else:
            yield 0, 0


def mate_trials(items, mates, trials, rng):
    """Mates whose agreement says nothing, for a model that is just too often wrong."""
    names = [f"m{at:02}" for at in range(mates + 1)]
    table = {"model": np.repeat(names, items), "item": np.tile(np.arange(items), len(names))}
    rows = items * len(names)
    table |= {"answer": rng.choice(["A", "B"], rows, p=[0.8, 0.2]), "correct": [True] * rows}
    answers = read_answers(pl.DataFrame(table | {"confidence": rng.random(rows)}), texts=["answer"])
    matrix, group = AnswerMatrix.of(answers), populations(answers, pooled=False)[0]
    for trial in range(trials):
        labels = group.frame.with_columns(correct=rng.random(items) >= JUST_TOO_WRONG)
        resampler = Resampler(seed=trial)
        chooser = Chooser(
            signals=answers.signals,
            max_error=MAX_ERROR,
            resampler=resampler,
            matrix=matrix,
            mates=2,
        )
        _, gate = best(chooser, replace(group, frame=labels))
        yield (JUST_TOO_WRONG, gate.coverage) if gate else (0, 0)


def best(chooser, group):
    return chooser.best(chooser.candidates(group)) or (None, None)


def violations(trials, rng):
    cases = {
        "2 signals, 200 items, 5.05% wrong everywhere": signal_trials(200, 0, flat, trials, rng),
        "2 signals, 2,000 items": signal_trials(2000, 0, sloped, trials, rng),
        "the same with 50 noise signals": signal_trials(2000, 50, sloped, trials // 2, rng),
        "52 noise signals, 5.05% wrong everywhere": signal_trials(2000, 50, flat, trials, rng),
        "2 of 30 useless mates, 5.05% wrong everywhere": mate_trials(2000, 30, trials, rng),
    }
    print("| Population | Trials | Violated (target ≤ 5%) | Mean coverage |\n|---|---|---|---|")
    sound = True
    for name, results in cases.items():
        errors, coverages = np.array(list(results)).T
        violated = np.mean(errors > MAX_ERROR)
        print(f"| {name} | {len(errors)} | {violated:.1%} | {coverages.mean():.3f} |", flush=True)
        sound &= violated <= FAILURE_CHANCE + 2 * np.sqrt(FAILURE_CHANCE / len(errors))
    return sound


def on_the_atlas(seeds):
    runs = [calibrant.certify(atlas(), mates=2, seed=s, resamples=100) for s in range(seeds)]
    coverages = np.array([[each.coverage for each in run.certificates] for run in runs])
    counts, means = (coverages > 0).sum(axis=1), coverages.mean(axis=1)
    print(f"Certified: {counts.mean():.1f} of 33, least {counts.min()} (target 31)")
    print(f"Mean coverage: {means.mean():.3f}, least {means.min():.3f} (target 0.85)")
    calls = np.mean([each.extra_calls for run in runs for each in run.certificates])
    print(f"Extra calls per answer: {calls:.2f} of the 2 allowed")


def speed():
    audit = command_seconds("audit", atlas())
    certify = command_seconds("certify", atlas(), "--mates", 2)
    print(f"certify --mates 2: {certify:.2f} s, {certify / audit:.2f}× the audit (target 3×)")
    answers, verdicts = read_answers(atlas()), calibrant.audit(atlas()).verdicts
    asked = audit_workflow.Invocation(files=[str(atlas())])
    added = seconds(lambda: audit_workflow.alternatives(atlas(), answers, verdicts, 0.05, asked))
    print(f"The audit's alternatives: {added:.3f} s (target 0.15)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    sound = violations(options.trials, np.random.default_rng(1))
    on_the_atlas(options.seeds)
    speed()
    return int(not sound)


if __name__ == "__main__":
    sys.exit(main())
