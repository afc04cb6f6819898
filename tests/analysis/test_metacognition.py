"""`calibrant.metacognition` on published counts, and on models whose truth is known."""

import numpy as np
import polars as pl
import pytest

import calibrant

EXAMPLE = [52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45]
PUBLISHED_NAMES = {
    "llama3_instruct": "Llama-3-Instruct",
    "mistral_instruct": "Mistral-Instruct",
    "llama3_base": "Llama-3-Base",
    "gemma2_instruct": "Gemma-2-Instruct",
}


def analyse(data, **options):
    return calibrant.metacognition(data, resamples=1000, **options)


def codes(result):
    return [(finding.model, finding.code) for finding in result.findings]


def trials(rows=4000, *, sensitivity=1.2, shift=0.0, accuracy=0.6, seed=0, **columns):
    rng = np.random.default_rng(seed)
    correct = rng.random(rows) < accuracy
    logprob = sensitivity * (correct - 0.5) + rng.normal(size=rows) + shift - 10
    return pl.DataFrame({"item": range(rows), "correct": correct, "logprob": logprob, **columns})


def two_choice(first="no", second="yes"):
    rows = [
        (gold, [first, second][cell >= 4], [100, 80, 60, 50, 50, 60, 80, 100][cell])
        for gold, counts in zip([first, second], EXAMPLE, strict=True)
        for cell, count in enumerate(counts)
        for _ in range(count)
    ]
    frame = pl.DataFrame(rows, schema=["gold", "answer", "confidence"], orient="row")
    return frame.with_columns(correct=pl.col("gold") == pl.col("answer"))


@pytest.fixture(scope="module")
def published(reference_data):
    counts = pl.read_csv(reference_data / "sdt" / "counts_8bin_triviaqa_T1.csv")
    long = counts.unpivot(["n_incorrect", "n_correct"], index=["model", "bin"])
    rows = long[np.repeat(np.arange(long.height), long["value"])]
    rows = rows.select("model", "bin", correct=pl.col("variable") == "n_correct")
    return calibrant.metacognition(rows, signal="bin", median_split=True)


@pytest.mark.parametrize("model", PUBLISHED_NAMES)
def test_the_published_figures(published, reference_data, model):
    def row(file, name):
        table = pl.read_csv(reference_data / "sdt" / f"published_{file}.csv")
        return table.filter(model=name).row(0, named=True)  # TriviaQA comes first

    def ours(*metrics):
        return [published.estimate(metric, model=model).value for metric in metrics]

    def interval(metric):
        found = published.estimate(metric, model=model)
        return [found.low, found.high]

    first = row("v1_h1_results", model)
    second, line = (row(f"v2_{n}", PUBLISHED_NAMES[model]) for n in ("aggregate", "sdt_structure"))
    fitted = [first["dprime"], first["meta_d"], first["m_ratio"]]
    assert ours("d_prime", "meta_d", "m_ratio") == pytest.approx(fitted, abs=1e-4)
    assert interval("m_ratio") == pytest.approx([first["ci_lo"], first["ci_hi"]], abs=0.01)
    roc = [line["auroc2"], line["zroc_slope"], line["da"]]
    assert ours("auroc", "z_roc_slope", "d_a") == pytest.approx(roc, abs=1e-9)
    assert ours("meta_i", "meta_i_p") == pytest.approx([second["meta_i2r"], 1 / 2001], abs=1e-4)
    assert interval("meta_i") == pytest.approx([second["mi_lo"], second["mi_hi"]], abs=0.01)
    assert interval("auroc") == pytest.approx([second["a_lo"], second["a_hi"]], abs=0.01)
    (profile,) = (each for each in published.profiles if each.model == model)
    assert [each.n for each in profile.bins] == [625] * 8


def test_a_median_split_is_labelled_and_ranks_nothing(published):
    assert (None, "median_split") in codes(published)
    assert not [m for m in published.estimates if m.versus and m.metric in ("m_ratio", "meta_d")]
    (ranking,) = (f.text for f in published.findings if f.code == "rankings_disagree")
    assert "by accuracy, gemma2_instruct" in ranking
    assert "by meta-I₂ᵣ, mistral_instruct" in ranking
    assert "beyond noise" in ranking
    assert "M-ratio" not in ranking


def test_open_questions_get_no_m_ratio_and_the_audit_agrees_on_meta_i():
    data = pl.concat([trials(900, seed=seed, model=f"m{seed}") for seed in (0, 1)])
    result, audit = analyse(data, signal="logprob"), calibrant.audit(data, signal="logprob")
    assert not {"d_prime", "meta_d", "m_ratio"} & {m.metric for m in result.estimates}
    for model in ("m0", "m1"):
        ours, theirs = (each.estimate("meta_i", model=model) for each in (result, audit))
        assert ours.value == theirs.value
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=0.01)


@pytest.mark.parametrize(
    "data",
    [
        two_choice(),
        two_choice("A", "B").drop("correct"),
        two_choice(0, 1),
        two_choice(False, True),
        two_choice().with_columns(gold=pl.col("gold") + pl.Series(["", "."] * 200)),
        two_choice().with_columns(answer=pl.col("answer").str.to_titlecase() + "."),
    ],
)
def test_a_two_choice_task_is_recognised(data):
    result = analyse(data)
    assert (result.profiles[0].nR_S1, result.profiles[0].nR_S2) == EXAMPLE
    assert result.estimate("m_ratio").value == pytest.approx(1.064, abs=5e-4)


def test_an_answer_that_is_neither_choice_is_not_taken_for_the_other():
    odd = pl.DataFrame({"gold": ["no"] * 7, "answer": "X", "confidence": 50, "correct": False})
    result = analyse(pl.concat([two_choice(), odd], how="vertical_relaxed"))
    assert (result.estimate("m_ratio").n, result.estimate("meta_i").n) == (400, 407)
    assert ("model", "neither_choice") in codes(result)


def test_a_two_choice_task_is_found_beside_another_models_open_one():
    quiz = two_choice().with_columns(gold=pl.int_range(400).cast(pl.String), model=pl.lit("quiz"))
    result = analyse(pl.concat([two_choice().with_columns(model=pl.lit("pairs")), quiz]))
    assert result.estimate("m_ratio", model="pairs").value == pytest.approx(1.064, abs=5e-4)
    assert ("quiz", "open_questions") in codes(result)


def test_each_data_set_has_its_own_design():
    quiz = two_choice().with_columns(gold=pl.int_range(400).cast(pl.String), dataset=pl.lit("quiz"))
    result = analyse(
        pl.concat([two_choice().with_columns(dataset=pl.lit("pairs")), quiz]), by="dataset"
    )
    designs = {profile.slice.get("dataset"): profile.design for profile in result.profiles}
    assert designs == {"pairs": "two_choice", "quiz": "open", None: "open"}


@pytest.mark.parametrize("median_split", [False, True])
def test_counts_give_what_meta_d_does_even_with_a_rating_unused(median_split):
    counts = [0, 90, 35, 37, 26, 12, 4, 0], [0, 5, 15, 22, 33, 38, 90, 0]
    result = analyse(None, counts=counts, median_split=median_split)
    fit = calibrant.meta_d(*counts, resamples=100, median_split=median_split)
    assert result.estimate("m_ratio").value == pytest.approx(fit.m_ratio.value)


@pytest.mark.parametrize("median_split", [False, True])
def test_temperature_tells_policy_from_capacity_on_fixed_bins(median_split):
    data = pl.concat(
        [
            trials(seed=0, model="steady", temperature=1.0),
            trials(seed=1, model="steady", temperature=2.0, shift=-0.5),
            trials(seed=2, model="fading", temperature=1.0, sensitivity=1.6),
            trials(seed=3, model="fading", temperature=2.0, sensitivity=0.8),
            trials(250, seed=4, model="small", temperature=1.0),
            trials(250, seed=5, model="small", temperature=2.0),
        ]
    )
    result = analyse(data, signal="logprob", by="temperature", median_split=median_split)
    found = {shift.model: shift.code for shift in result.shifts}
    assert found == {
        "steady": "policy_shift",
        "fading": "capacity_change",
        "small": "shift_unclear",
    }
    assert {shift.capacity for shift in result.shifts} == {
        "meta_d" if median_split else "inner_d_a"
    }
    reference, hot = (p for p in result.profiles if p.model == "steady" and p.slice)
    expected = np.quantile(data["logprob"][:4000], np.arange(1, 8) / 8)
    assert hot.edges == reference.edges == pytest.approx(expected)
    moved = result.estimate(
        "confidence_criterion", model="steady", slice=hot.slice, versus=result.shifts[0].versus
    )
    assert moved.low < 0.5 < moved.high


def test_only_numbers_are_temperatures():
    def shifted(values):
        result = analyse(trials(600, temperature=values * 200), signal="logprob", by="temperature")
        return [shift.slice["temperature"] for shift in result.shifts]

    assert shifted(["0.5", "1.0", None]) == ["0.5"]
    assert shifted(["cold", "warm", "hot"]) == []


def test_a_blind_spot_is_found_and_a_hopeless_cell_stops_nothing():
    domains = {"art": 1.3, "law": 0.2, "maths": 1.3}
    parts = [
        trials(1500, seed=at, sensitivity=s, domain=d) for at, (d, s) in enumerate(domains.items())
    ]
    data = pl.concat([*parts, trials(40, accuracy=1, domain="easy")]).drop("item")
    result = analyse(data, signal="logprob", by="domain", median_split=True)
    (blind,) = (f.text for f in result.findings if f.code == "blind_spot")
    assert blind.startswith("domain=law")
    assert "too few errors" in result.estimate("meta_i", slice={"domain": "easy"}).reason
    assert "needs 0.5" in result.estimate("m_ratio", slice={"domain": "law"}).reason
    assert result.estimate("m_ratio", slice={"domain": "art"}).value > 0.7


def test_models_are_compared_on_the_items_that_both_answered():
    first = trials(1000, model="a").with_columns(logprob=(pl.col("logprob") > -10).cast(int))
    second = first.with_columns(model=pl.lit("b")).head(900)
    result = analyse(pl.concat([first, second]), signal="logprob")
    gap = result.estimate("meta_i", model="a", versus="b")
    assert (gap.n, gap.value) == (900, 0)
    assert gap.high - gap.low < 0.03
    assert ("a", "unmatched_items") in codes(result)


def test_excluded_rows_bound_the_headline():
    data = trials(400).with_columns(logprob=pl.when(pl.col("item") >= 100).then("logprob"))
    result = analyse(data, signal="logprob")
    bounds = result.estimate("auroc", variant="excluded_bounds")
    assert bounds.low < analyse(trials(400), signal="logprob").estimate("auroc").value < bounds.high
    assert ("model", "excluded_rows") in codes(result)


def test_row_order_changes_nothing():
    parts = [trials(300, seed=at, model=f"m{at}", domain=["a", "b"] * 150) for at in range(2)]
    data = pl.concat(parts)
    shuffled = data.sample(fraction=1, shuffle=True, seed=1)
    options = {"signal": "logprob", "by": "domain", "median_split": True}
    assert analyse(shuffled, **options).estimates == analyse(data, **options).estimates


@pytest.mark.parametrize("median_split", [False, True])
def test_a_constant_or_absent_signal_says_so_in_every_output(median_split, tmp_path):
    data = pl.concat(
        [
            trials(200, model="flat").with_columns(logprob=pl.lit(-1.0)),
            trials(200, model="silent").with_columns(logprob=pl.lit(None, pl.Float64)),
        ]
    ).with_columns(temperature=pl.col("item") % 2, domain=pl.col("item") % 3)
    result = analyse(
        data, signal="logprob", by=["temperature", "domain"], median_split=median_split
    )
    assert "collapsed bins" in result.estimate("meta_i", model="flat").reason
    assert result.estimate("meta_i", model="silent").n == 0
    assert "collapsed bins" in repr(result)
    assert "collapsed bins" in result.to_json()
    assert result.save_figures(tmp_path, "svg")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (trials(50).drop("logprob"), {}, "--signal"),
        (trials(50).drop("correct"), {"signal": "logprob"}, "calibrant grade"),
        (trials(50), {"signal": "logprob", "versus": "x"}, "one of several models"),
        (trials(50), {"counts": EXAMPLE}, "either"),
        (None, {"counts": EXAMPLE, "by": "domain"}, "no columns"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(calibrant.InputError, match=message):
        analyse(data, **options)
