"""Against the published results of Cacioli's metacognitive profile atlas."""

import numpy as np
import polars as pl
import pytest

import calibrant

DOMAINS = {
    "aggregate": {},
    "Applied": {"domain": "applied_professional"},
    "Factual": {"domain": "factual_recall"},
    "Human.": {"domain": "humanities"},
    "Social": {"domain": "social_moral"},
    "Formal": {"domain": "formal_reasoning"},
    "Science": {"domain": "natural_science"},
}


@pytest.fixture(scope="module")
def atlas(reference_data):
    trials = reference_data / "atlas" / "trials.csv"
    return calibrant.audit(trials, by="domain", map={"model": "model_short"})


def test_all_231_published_aurocs(atlas, reference_data):
    published = pl.read_csv(reference_data / "atlas" / "atlas_summary_matrix.csv")
    errors = [
        atlas.estimate("auroc", model=row["model"], slice=slice_).value - row[column]
        for row in published.iter_rows(named=True)
        for column, slice_ in DOMAINS.items()
    ]
    assert len(errors) == 231
    assert np.abs(errors).max() < 1e-9


def test_mean_certified_coverage(atlas):
    assert np.mean([verdict.coverage for verdict in atlas.verdicts]) >= 0.33


def test_the_summary_fits_one_screen(atlas):
    assert len(repr(atlas).splitlines()) <= 45
