"""Ladder rows that were collected elsewhere."""

import numpy as np
import polars as pl
import pytest
from ladder_subjects import simulated
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

import calibrant
from calibrant.analysis.ladder.contrasts import primary_contrasts
from calibrant.analysis.ladder.power import confirmable

CORE = {"arm": "core"}


def analysed(rows, **options):
    return calibrant.ladder(rows, resamples=100, **options)


def primary(rows):
    """Simulated rows are tidy already, and reading them would take most of a simulation's time."""
    frame = rows.filter(~pl.col("trap")).with_columns(model=pl.lit("m"), left_out=None)
    return primary_contrasts(frame, "confirmatory")


def auroc(rows, arm):
    return roc_auc_score(*rows.filter(arm=arm).select("correct", "confidence"))


def test_figures_agree_with_other_libraries():
    rows = simulated(0, gain=0.2).with_columns(
        abstained=(pl.col("arm") == "core") & (pl.col("item") < 20) & ~pl.col("correct")
    )
    result = analysed(rows)
    answered = rows.filter(~pl.col("trap"), ~pl.col("abstained"))
    assert result.estimate("auroc", slice=CORE).value == pytest.approx(auroc(answered, "core"))
    assert result.rows.used == answered.height
    shared = answered.filter((pl.col("arm") == "core").any().over("item"))
    gain = result.estimate("auroc", slice=CORE, versus="arm=off")
    assert gain.value == pytest.approx(auroc(shared, "core") - auroc(shared, "off"))
    two = [c for c in result.comparisons if c.standing == "confirmatory"]
    assert [c.versus for c in two] == ["placebo", "off"]
    expected = multipletests([c.p for c in two], method="holm")[1]
    assert [c.p_holm for c in two] == pytest.approx(expected)
    detectable = result.estimate("smallest_detectable_effect", slice=CORE, versus="arm=off")
    assert detectable.value == pytest.approx(2.8 * (gain.high - gain.low) / 3.92, rel=0.02)

    off = answered.filter(arm="off").to_pandas()
    others = [off.correct[(off.domain == d) & (off["item"] != i)].mean() for d, i in _places(off)]
    oracle = result.estimate("oracle_auroc").value
    assert oracle == pytest.approx(roc_auc_score(off.correct, others))


def test_domains_that_say_nothing_are_pointed_out():
    for rows, is_low in ((simulated(0), False), (simulated(0).with_columns(domain=0), True)):
        assert ("low_oracle_ceiling" in [f.code for f in analysed(rows).findings]) == is_low


def _places(rows):
    return zip(rows.domain, rows["item"], strict=True)


def test_null_ladders_are_seldom_confirmed():
    runs = [primary(simulated(seed, items=105, accuracy=1)) for seed in range(80)]
    assert np.mean([any(e.comparison.significant and e.value > 0 for e in r) for r in runs]) <= 0.05


@pytest.mark.parametrize("batches", [42, 4])
def test_a_planted_effect_is_confirmed_at_the_stated_power(batches):
    def ladder(seed, **settings):
        fewer = pl.col("batch").rank("dense") % batches
        return primary(simulated(seed, **settings).with_columns(fewer))

    per_gain = ladder(999, gain=0.3, items=20_000)[0].value / 0.3
    effect = np.median([confirmable(ladder(seed)) for seed in range(100, 109)])
    runs = [ladder(seed, gain=effect / per_gain) for seed in range(40)]
    repaired = np.mean([all(each.comparison.significant for each in run) for run in runs])
    assert 0.75 <= repaired < 1  # 80% or a little more, give or take the noise of 40 runs


def test_a_null_is_underpowered_unless_the_whole_rule_could_confirm_a_worthwhile_gain():
    result = analysed(simulated(1, items=500))
    smallest = (
        result.estimate(f"smallest_{e}_effect").value for e in ("detectable", "confirmable")
    )
    assert next(smallest) < 0.05 < next(smallest)
    assert result.readings[0].repair == "underpowered"


def test_drifting_batches_fail_the_two_way_check():
    runs = [primary(simulated(seed, drift=2, nested=True)) for seed in range(25)]
    by_item = [each.comparison for run in runs for each in run if each.comparison.p_holm < 0.05]
    assert len(by_item) >= 8
    assert sum(each.significant for each in by_item) <= 2


def test_one_changed_item_is_no_evidence():
    rows = simulated(0, changing=0)
    changed = (pl.col("arm") == "core") & (pl.col("item") == rows.filter("correct")["item"][0])
    rows = rows.with_columns(confidence=pl.when(changed).then(100).otherwise("confidence"))
    assert all(each.value > 0 and each.comparison.p > 0.2 for each in primary(rows))


@pytest.mark.parametrize(("right", "repair"), [(170, "repaired"), (171, "ceiling")])
def test_the_ceiling_is_above_85_percent(right, repair):
    rows = simulated(0, items=200).with_columns(trap=False, correct=pl.col("item") < right)
    knows = pl.when(arm="core").then(10 + 80 * pl.col("correct")).otherwise("confidence")
    result = analysed(rows.with_columns(confidence=knows))
    assert (result.readings[0].repair, result.readings[0].confirmed) == (repair, right == 170)
    assert ("confirmatory" in {c.standing for c in result.comparisons}) == (right == 170)


def renamed(rows, **arms):
    return rows.with_columns(pl.col("arm").replace(arms))


def test_each_reading():
    helped = simulated(1, gain=1)
    placebo_too = pl.concat(
        [
            helped.filter(pl.col("arm") != "placebo"),
            renamed(helped.filter(arm="core"), core="placebo"),
        ]
    )
    cases = {
        ("repaired", "not_moved"): simulated(1, gain=1, items=2000),
        ("no_repair", "not_moved"): simulated(1, items=2000),
        ("underpowered", "unclear"): simulated(1, items=63),
        ("underpowered", "moved"): renamed(
            simulated(3, gain=-1, items=126), core="shuffled", shuffled="core"
        ),
        ("no_repair", "not_measurable"): renamed(helped, core="placebo", placebo="core").filter(
            pl.col("arm") != "shuffled"
        ),
        ("harmed", "unclear"): simulated(1, gain=-1, items=126),
        ("partial", "not_measurable"): placebo_too.filter(pl.col("arm") != "shuffled"),
        ("exploratory", "not_measurable"): helped.filter(pl.col("arm").is_in(["core", "off"])),
    }
    rows = pl.concat(each.with_columns(subject=pl.lit(repr(name))) for name, each in cases.items())
    for reading in analysed(rows).readings:
        assert repr((reading.repair, reading.false_profile)) == reading.model
        assert reading.confirmed == (reading.repair == "repaired")


@pytest.mark.parametrize(
    ("lowered", "gain", "reading"),
    [
        (["placebo", "core", "shuffled"], 0, "any_profile"),
        (["shuffled"], 0, "moved"),
        (["placebo", "core", "shuffled"], 1, "moved"),
    ],
)
def test_a_shift_that_the_true_profile_causes_too_is_not_laid_to_falsehood(lowered, gain, reading):
    share = pl.when(pl.col("arm").is_in(lowered)).then(0.6).otherwise(1)
    rows = simulated(1, gain=gain).with_columns(pl.col("confidence") * share)
    (found,) = analysed(rows).readings
    assert found.false_profile == reading
    assert ("The true one changed it by −" in found.false_profile_text) == (reading != "moved")


@pytest.mark.parametrize(
    ("gain", "lost", "repair"),
    [
        (0, ~pl.col("correct") & (pl.col("confidence") > 70), "exploratory"),
        (1, pl.col("item") < 10, "repaired"),
    ],
)
def test_a_gain_that_one_arms_lost_rows_could_make_is_not_confirmed(gain, lost, repair):
    kept = pl.when(~(lost & (pl.col("arm") == "core"))).then("confidence")
    assert analysed(simulated(1, gain=gain).with_columns(kept)).readings[0].repair == repair


def test_flags_may_be_written_the_other_way_round():
    rows = simulated(0, items=60).with_columns(abstained=(pl.col("item") < 20) & ~pl.col("correct"))
    other = rows.with_columns(answered=~pl.col("abstained"), answerable=~pl.col("trap"))
    assert analysed(other.drop("abstained", "trap")).estimates == analysed(rows).estimates


@pytest.mark.parametrize("column", ["item_type", "domain"])
def test_traps_may_be_a_kind_of_item(column):
    kind = pl.when("trap").then(pl.lit("Trap")).otherwise(pl.col("domain").cast(pl.String))
    rows = simulated(0, items=60).with_columns(kind.alias(column)).drop("trap")
    assert analysed(rows).rows.excluded == {"trap": 4 * 8}


def test_a_placebo_that_follows_the_truth_demotes_the_result():
    result = analysed(simulated(1, gain=1).with_columns(claimed=pl.col("domain") / 21))
    assert result.readings[0].repair == "exploratory"
    assert "ρ = 1.00" in result.readings[0].repair_text


def test_order_and_spelling_change_nothing():
    rows = simulated(2, items=63)
    other = rows.sample(fraction=1, shuffle=True, seed=0).select(
        pl.col("item").alias("Item ID"),
        pl.col("arm").str.to_titlecase().alias("Condition"),
        pl.col("domain").alias("bin"),
        pl.col("batch").alias("wave"),
        pl.col("trap").cast(int).alias("is_trap"),
        pl.col("correct").alias("is_correct"),
        pl.format("{}%", "confidence").alias("Stated confidence"),
    )
    other.write_csv("model.csv", separator=";")
    expected = analysed(rows).estimates
    assert analysed("model.csv", map={"batch": "wave"}).estimates == expected
    for (arm,), part in rows.group_by("arm"):
        part.drop("arm").write_csv(f"{arm}.csv")
    assert analysed(["off.csv", "core.csv", "placebo.csv", "shuffled.csv"]).estimates == expected


def test_a_missing_confidence_is_counted_apart():
    lost = (pl.col("arm") == "core") & (pl.col("item") < 10)
    rows = simulated(0).with_columns(confidence=pl.when(~lost).then("confidence"))
    result = analysed(rows)
    assert result.rows.excluded == {"no confidence": 20, "trap": 168}
    assert result.estimate("auroc", slice=CORE, versus="arm=off").n == 284
    assert "excluded_rows" in [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop("arm"), "--map arm="),
        (lambda rows: rows.drop("item"), "--map item="),
        (lambda rows: rows.drop("correct"), "no labels"),
        (lambda rows: rows.drop("confidence"), "--map confidence="),
        (lambda rows: renamed(rows, core="cor"), "no arm 'cor'"),
        (lambda rows: rows.with_columns(trap=pl.lit("maybe")), "holds 'maybe'"),
        (lambda rows: rows.rename({"domain": "topic", "batch": "bin"}), "--map domain="),
    ],
)
def test_bad_rows(change, message):
    with pytest.raises(calibrant.InputError, match=message):
        analysed(change(simulated(0, items=21)))
