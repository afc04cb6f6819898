"""The functions of arrays."""

import numpy as np
import peers
from inputs import answers

import calibrant
from cases.case import Case


class Auroc(Case):
    name = "auroc"
    input, small, usual = "{:,} stated confidences, 2,000 draws", 200, 2200
    continuous = False

    def write(self):
        table = answers(self.seed, self.size, models=1, continuous=self.continuous)
        np.save("correct.npy", table["correct"]), np.save("confidence.npy", table["confidence"])

    def arrays(self):
        return np.load("correct.npy"), np.load("confidence.npy")

    def call(self, held):
        calibrant.auroc(*self.arrays(), resamples=peers.DRAWS)

    def peer(self):
        return peers.auroc_intervals((1, *self.arrays()))


class AurocContinuous(Auroc):
    name, input, continuous = "auroc-continuous", "{:,} continuous scores, 2,000 draws", True


def rating_counts(table):
    """nR_S1 and nR_S2: the wrong answers, then the right ones, in eight bins of confidence."""
    bins = (table["confidence"].rank("ordinal").to_numpy().astype(int) - 1) * 8 // table.height
    correct = table["correct"].to_numpy()
    return np.array([np.bincount(bins[rows], minlength=8) for rows in (~correct, correct)])


class MetaD(Case):
    name = "meta_d"
    input, small, usual = "{:,} trials, 10,000 draws", 400, 4000

    def write(self):
        table = answers(self.seed, self.size, models=1, continuous=True)
        np.save("counts.npy", rating_counts(table))

    def call(self, held):
        fit = calibrant.meta_d(*np.load("counts.npy"), resamples=peers.FITS)
        assert fit.meta_d.low is not None

    def peer(self):
        return peers.metadpy_fits(np.load("counts.npy"))
