"""How often the 95% interval of CSR covers the truth, on simulated audits.

python benchmarks/validity_coverage.py [AUDITS]
"""

import sys

import numpy as np

from calibrant.stats.selectivity import csr, selectivity

# The chance that an edit of each family changes the score: format, semantic, attribute.
TRUTHS = {
    "selective": (0.08, 0.03, 0.7),
    "equal denominators": (0.1, 0.1, 0.7),
    "CSR = 1": (0.15, 0.05, 0.15),
    "CSR = 1, all equal": (0.1, 0.1, 0.1),
    "CSR = 1, rare changes": (0.03, 0.03, 0.03),
    "not selective": (0.2, 0.1, 0.03),
    "every flip works": (0.03, 0.01, 1.0),
}


def coverage(truth, items, audits, rng):
    """Items differ in how fragile they are, so that an item's edits go together."""
    rates, covered, wrong_side = np.array(truth), 0, 0
    true = float(csr(*rates))
    for audit in range(audits):
        is_fragile = rng.random((items, 1)) < 0.25
        fragile = np.minimum(3 * rates, 1)
        chances = np.where(is_fragile, fragile, (rates - 0.25 * fragile) / 0.75)
        changed = rng.binomial(3, chances).astype(float)
        found = selectivity(np.full((items, 3), 3.0), changed, -changed, 1000, audit).csr
        covered += found.low <= true <= found.high
        wrong_side += (found.low > 1 >= true) or (found.high < 1 <= true)
    return covered / audits, wrong_side / audits


if __name__ == "__main__":
    audits, rng = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0)
    print("Truth: coverage (and intervals wholly on the wrong side of 1) at 30, 100 and 200 items")
    for name, truth in TRUTHS.items():
        found = (coverage(truth, items, audits, rng) for items in (30, 100, 200))
        print(f"{name:24}", *(f"{covered:.1%} ({wrong:.1%})  " for covered, wrong in found))
