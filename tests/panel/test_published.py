import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

import calibrant
from calibrant.analysis.groups import Group
from calibrant.analysis.panel.figures import PANEL
from calibrant.analysis.panel.lift import lift_figures
from calibrant.stats.resample import Resampler

MEMBERS = "anthropic/claude-haiku-4-5@20251001,openai/gpt-5.4-nano-2026-03-17,google/gemma-3-27b"


def test_three_atlas_models(reference_data):
    result = calibrant.panel(reference_data / "atlas/trials.csv", members=MEMBERS)
    assert round(result.estimate("auroc", signal="confidence").value, 3) == 0.609
    assert round(result.estimate("auroc", signal="agreement").value, 3) == 0.866
    assert round(result.estimate("lift").value, 1) == 3.2
    assert list(result.outcomes.values()) == ["worse", "better", "better"]


def test_the_whole_atlas(reference_data):
    result = calibrant.panel(reference_data / "atlas/trials.csv", resamples=100)
    assert (len(result.members), result.rows.used) == (33, 33 * 129)
    assert result.findings[0].code == "incomplete_runs"


def test_the_published_lift_table(reference_data):
    """Chernets 2026, Verification Theater. Its Wilson intervals take rows as independent."""
    published = pl.read_csv(reference_data / "published/verification_theater_lift.csv")
    for row in published.iter_rows(named=True):
        backed, alone = row["replicated_n"], row["not_replicated_n"]
        right = [np.arange(backed) < row["replicated_correct"]]
        right += [np.arange(alone) < round(alone * row["not_replicated_pct"] / 100)]
        columns = {"correct": np.concatenate(right), PANEL.column: [1.0] * backed + [0.0] * alone}
        lift, accuracy, _ = lift_figures(Group(pl.DataFrame(columns), None, {}), Resampler())
        assert round(100 * accuracy.low, 1) == row["wilson_lo_pct"]
        assert round(100 * accuracy.high, 1) == row["wilson_hi_pct"]
        assert lift.value == pytest.approx(row["lift"], abs=0.015)


def test_free_text_answers(reference_data):
    files = [reference_data / f"free-text/gemma-3-{size}-it.json" for size in ("12b", "27b")]
    result = calibrant.panel(files, resamples=200)
    assert result.rows.used == 2000
    assert result.estimate("auroc", versus="confidence").low > 0


def test_consistent_samples_are_more_often_right(reference_data):
    path = reference_data / "free-text/gemma-3-4b-it_10samples.json"
    right = [item["n_correct"] for item in json.loads(path.read_bytes())["items"]]
    signals = calibrant.panel(path, resamples=100).signals_by_row
    consistency, entropy = signals.to_numpy().reshape(len(right), 10, 2).mean(axis=1).T
    assert spearmanr(consistency, right).statistic > 0.3
    assert spearmanr(entropy, right).statistic < -0.3
