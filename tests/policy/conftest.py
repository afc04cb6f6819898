import numpy as np
import polars as pl
import pytest
from scipy.special import expit


@pytest.fixture(scope="session")
def answers():
    """One model: a stated confidence on 0–100, an entropy that falls with trust, and noise."""

    def answers(rows=3000, seed=0, skill=2.4):
        rng = np.random.default_rng(seed)
        ease = rng.normal(size=rows)
        return pl.DataFrame(
            {
                "item": np.arange(rows),
                "correct": rng.random(rows) < expit(skill + 2 * ease),
                "stated_confidence": (100 * expit(2 + ease + rng.normal(size=rows)))
                .round(1)
                .clip(2),
                "entropy": rng.normal(size=rows) * 0.7 - ease,
                "noise": rng.normal(size=rows),
            }
        )

    return answers


@pytest.fixture(scope="session")
def panel():
    """Five models answer in letters. `copy` repeats `weak`, and `part` skips half the items."""

    def panel(items=1500, seed=0):
        rng = np.random.default_rng(seed)
        given = {
            name: np.where(rng.random(items) < accuracy, "A", rng.choice(list("BCD"), items))
            for name, accuracy in {"weak": 0.7, "good": 0.92, "best": 0.98, "part": 0.99}.items()
        }
        frames = [
            pl.DataFrame(
                {
                    "model": name,
                    "item": np.arange(items),
                    "answer": answer,
                    "correct": answer == "A",
                    "confidence": rng.choice([80, 90, 95], items),
                }
            )
            for name, answer in (given | {"copy": given["weak"]}).items()
        ]
        return pl.concat(frames).filter((pl.col("model") != "part") | (pl.col("item") % 2 == 0))

    return panel
