from itertools import product

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from calibrant.stats.label_bounds import label_bounds
from calibrant.stats.resample import Sample


@pytest.mark.parametrize("seed", range(5))
def test_bounds_equal_trying_every_relabelling(seed):
    rng = np.random.default_rng(seed)
    scores, correct = rng.integers(0, 6, 14) / 5, np.arange(14) % 2 == 0
    doubtful = np.arange(14) < 6
    found = {"accuracy": [], "overconfidence": [], "brier": [], "auroc": []}
    for flips in product([False, True], repeat=6):
        labels = np.r_[flips, correct[6:]]
        found["accuracy"].append(labels.mean())
        found["overconfidence"].append(scores.mean() - labels.mean())
        found["brier"].append(np.mean((scores - labels) ** 2))
        found["auroc"].append(roc_auc_score(labels, scores))
    bounds = label_bounds(Sample(scores, correct, is_probability=True), doubtful)
    for metric, values in found.items():
        assert bounds[metric] == pytest.approx((min(values), max(values)))
