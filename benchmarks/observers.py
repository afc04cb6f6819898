"""Simulated observers with a known meta-d′, and an independent likelihood to judge fits by."""

import numpy as np
import polars as pl
from scipy.special import ndtr

TEMPERATURES = (0.1, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0)


def rating_chances(meta_d, boundary, criteria):
    """P(rating | stimulus, response): a row for each stimulus, "surely S1" first."""
    half = len(criteria) // 2
    cuts = np.concatenate([[-np.inf], criteria[:half], [boundary], criteria[half:], [np.inf]])
    sides = np.diff(ndtr(cuts - np.array([[-meta_d / 2], [meta_d / 2]]))).reshape(2, 2, -1)
    return (sides / sides.sum(axis=2, keepdims=True)).reshape(2, -1)


def observer(rng, trials, d_prime, meta_d, criterion=0.0, gaps=(0.5,) * 6, share_s2=0.5):
    """nR_S1 and nR_S2. `gaps` run outwards from the type-1 criterion: S1's side, then S2's."""
    below, above = np.cumsum(np.reshape(gaps, (2, -1)), axis=1)
    boundary = meta_d * criterion / d_prime
    ratings = rating_chances(meta_d, boundary, boundary + np.concatenate([-below[::-1], above]))
    says_s1 = ndtr(criterion - np.array([[-d_prime / 2], [d_prime / 2]]))
    chances = ratings * np.hstack([says_s1, 1 - says_s1]).repeat(len(below) + 1, axis=1)
    s2 = round(trials * share_s2)
    return rng.multinomial([trials - s2, s2], chances)


def random_table(rng):
    """From 30 trials to 5,000, often biased and lopsided, and not always true to the model."""
    ratings = rng.integers(2, 7)
    d_prime = rng.uniform(0.4, 3)
    table = observer(
        rng,
        trials=round(10 ** rng.uniform(1.5, 3.7)),
        d_prime=d_prime,
        meta_d=d_prime * rng.uniform(-0.2, 1.5),
        criterion=rng.normal(0, 0.5),
        gaps=rng.uniform(0.05, 1, 2 * ratings - 2),
        share_s2=rng.uniform(0.1, 0.9),
    )
    return rng.poisson(table * rng.gamma(2, 0.5, table.shape)) if rng.random() < 0.3 else table


def paper_design(seed=0):
    """224,000 trials: 4 models × 7 temperatures × 2 data sets, in 5 domains."""
    rng = np.random.default_rng(seed)
    parts = []
    for dataset, items, ease in (("trivia", 5000, 0.1), ("natural", 3000, -0.8)):
        difficulty = rng.normal(size=items)
        for model in range(4):
            for temperature in TEMPERATURES:
                correct = ease + 0.1 * model - difficulty + 0.6 * rng.normal(size=items) > 0
                evidence = (1 + 0.15 * model) * correct + rng.normal(size=items)
                columns = {
                    "model": f"model-{model}",
                    "dataset": dataset,
                    "temperature": temperature,
                    "item": np.char.add(dataset, np.arange(items).astype(str)),
                    "domain": np.array(["arts", "history", "places", "science", "sport"])[
                        np.arange(items) % 5
                    ],
                    "logprob": -np.exp(-0.5 * (evidence - 0.4 * temperature)),
                    "correct": correct,
                }
                parts.append(pl.DataFrame(columns))
    return pl.concat(parts)
