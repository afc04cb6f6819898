"""Figures over several models that do not mistake which model answered for confidence."""

from collections.abc import Iterator, Sequence

import numpy as np

from calibrant.analysis.measure import Measured
from calibrant.results.result import Measurement
from calibrant.stats.metrics import METRICS, difference, macro_mean
from calibrant.stats.resample import Resampler, Sample
from calibrant.stats.tally import mid_ranks

AVERAGED = (
    "accuracy",
    "mean_confidence",
    "overconfidence",
    "brier",
    "confident_error",
    "auroc",
    "aurc",
)


def pooling_variants(
    pooled: Measured, models: Sequence[Measured], resampler: Resampler
) -> Iterator[Measurement]:
    """Macro means, and the pooled AUROC after ranking the signal within each model."""
    for name in AVERAGED:
        if name in pooled.figures:
            mean = macro_mean(METRICS[name], [model.figures[name] for model in models])
            yield pooled.label(mean, name, "macro")
    plain = pooled.figures.get("auroc")
    if plain is None or plain.estimate.value is None:
        return
    samples = [model.group.sample(model.signal) for model in models]
    ranked = Sample(
        np.concatenate([mid_ranks(sample.scores) / max(len(sample), 1) for sample in samples]),
        np.concatenate([sample.correct for sample in samples]),
        np.concatenate([sample.items for sample in samples if sample.items is not None]),
    )
    normalised = METRICS["auroc"].measure(resampler.resample(ranked, pooled.group.key))
    yield pooled.label(normalised.estimate, "auroc", "rank_normalised")
    identity = difference(plain, normalised, len(ranked))
    yield pooled.label(identity.estimate, "auroc", "model_identity")
