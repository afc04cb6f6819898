"""Write simulated_answers.csv: four invented models on 1,000 invented questions."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

DOMAINS = {"history": 0.6, "law": -0.5, "maths": -0.2, "medicine": 0.1}
STATED = np.array([10, 30, 50, 60, 70, 75, 80, 85, 90, 95, 98, 100])
# Skill, how much of a question's ease the model senses, and how much it boasts.
MODELS = {
    "simulated-expert": (5.2, 0.9, 0.0),
    "simulated-self-aware": (2.9, 0.95, 0.0),
    "simulated-borderline": (2.9, 0.5, 0.3),
    "simulated-bluffer": (0.6, 0.1, 2.2),
}

rng = np.random.default_rng(0)
domain = rng.choice(list(DOMAINS), 1000)
ease = rng.normal(size=len(domain)) + [DOMAINS[name] for name in domain]
frames = []
for model, (skill, insight, boast) in MODELS.items():
    sensed = insight * ease + np.sqrt(1 - insight**2) * rng.normal(size=len(ease))
    belief = 100 * expit(skill + boast + 1.3 * sensed)
    answers = {
        "model": model,
        "item": np.arange(len(ease)),
        "domain": domain,
        "confidence": STATED[np.abs(belief[:, None] - STATED).argmin(axis=1)],
        "correct": (rng.random(len(ease)) < expit(skill + 1.5 * ease)).astype(int),
    }
    frames.append(pl.DataFrame(answers))
pl.concat(frames).write_csv(Path(__file__).with_name("simulated_answers.csv"))
