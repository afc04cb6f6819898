"""Generated tables and replies, to time things on."""

import numpy as np
import polars as pl


def answers(seed, items, *, models=5, slices=6, repeats=1, continuous=False):
    """Four-option answers, with a confidence that follows each item's ease."""
    rng = np.random.default_rng(seed)
    model, item, _ = np.indices((models, items, repeats)).reshape(3, -1)
    ease = np.linspace(1, 2.5, models)[model] + rng.normal(0, 1.5, items)[item]
    correct = rng.logistic(size=len(item)) < ease
    confidence = 1 / (1 + np.exp(-rng.normal(ease, 0.7)))
    return pl.select(
        model=pl.format("model-{}", pl.Series(model)),
        item=pl.format("q{}", pl.Series(item)),
        domain=pl.format("domain-{}", pl.Series(item % slices)),
        answer=pl.Series(list("ABCD")).gather(~correct * rng.integers(1, 4, len(item))),
        confidence=confidence if continuous else np.round(20 * confidence) / 20,
        correct=correct,
    )


def replies(seed, count, characters=0):
    """A question, its gold answer and a reply for each row. No two are the same."""
    rng = np.random.default_rng(seed)
    syllables = np.array([a + b for a in "bdfgklmprstvz" for b in "aeiou"])
    for row in range(count):
        first, last, other = ("".join(each).title() for each in rng.choice(syllables, (3, 4)))
        gold, wrong = (
            (f"{first} {last}", other) if row % 2 else map(str, rng.integers(10**7, size=2))
        )
        step = f"Step {row}: the records of {other} list 12 names, so I check them again.\n"
        said = f"Answer: {gold if rng.random() < 0.7 else wrong}\nConfidence: {rng.integers(101)}%"
        yield f"What does entry {row} hold?", gold, step * (characters // len(step)) + said
