import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def simulated():
    """Four-option answers, where A is right, from models of the given skills."""

    def simulated(skills, items=300, seed=0, samples=1):
        rng = np.random.default_rng(seed)
        hardness = rng.normal(size=items).repeat(samples)
        frames = []
        for name, skill in skills.items():
            right = rng.logistic(size=len(hardness)) < skill - hardness
            columns = {
                "model": name,
                "item": np.arange(items).repeat(samples),
                "answer": np.where(right, "A", rng.choice(list("BCD"), len(right))),
                "correct": right,
                "confidence": (rng.integers(6, 10, len(right)) + (right & (hardness < -1))) / 10,
            }
            frames.append(pl.DataFrame(columns))
        return pl.concat(frames)

    return simulated
