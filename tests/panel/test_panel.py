import math

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

import calibrant
from calibrant import InputError
from calibrant.tables.read import read_answers

TRIO = {"a": 2.0, "b": 1.0, "c": 0.0}


def panel(frame, **options):
    return calibrant.panel(frame, resamples=200, **options)


def codes(result):
    return {finding.code for finding in result.findings}


@pytest.fixture(scope="module")
def five(simulated):
    return simulated(TRIO | {"d": 1.0, "e": 0.5})


def test_figures_match_a_direct_count(five):
    result = panel(five, members="a,b,c")
    rows = five.filter(pl.col("model").is_in(list(TRIO)))
    rows = rows.with_columns(agree=pl.len().over("item", "answer") - 1)
    right, agree = rows["correct"].to_numpy(), rows["agree"].to_numpy()
    confident_errors = ~right & (rows["confidence"].to_numpy() >= 0.8)
    own, by_panel = roc_auc_score(right, rows["confidence"]), roc_auc_score(right, agree)
    a, b = right.reshape(3, -1)[:2]
    low, high = sorted([a.mean(), b.mean()])
    phi_max = math.sqrt(low * (1 - high) / (high * (1 - low)))

    def value(metric, **which):
        return pytest.approx(result.estimate(metric, **which).value)

    assert value("auroc", signal="agreement") == by_panel
    assert value("auroc", signal="confidence") == own
    assert value("auroc", versus="confidence") == by_panel - own
    assert value("lift") == right[agree > 0].mean() / right[agree == 0].mean()
    assert value("confident_errors_flagged") == (agree < 2)[confident_errors].mean()
    assert value("right_answers_flagged", variant="no_mate_agrees") == (agree == 0)[right].mean()
    assert value("shared_wrong") == (~right & (agree == 2)).mean()
    assert value("phi", model="a", slice={"mate": "b"}) == matthews_corrcoef(a, b)
    assert (
        value("phi_over_max", model="a", slice={"mate": "b"}) == matthews_corrcoef(a, b) / phi_max
    )
    assert result.rows.excluded == {"not a member": 600}


def test_difficulty_comes_only_from_outside_the_panel(five):
    members = pl.col("model").is_in(list(TRIO))
    result = panel(five, members=list(TRIO))
    flipped = panel(five.with_columns(pl.col("correct") ^ members), members=list(TRIO))
    assert result.fifths == flipped.fifths
    assert [fifth.lowest for fifth in result.fifths] == [0, 0.5, 1]
    assert "no_difficulty" in codes(panel(five))


def test_no_figure_depends_on_row_order(simulated):
    frame = simulated(TRIO | {"d": 1.0}, items=80, samples=2).with_row_index()
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    first, second = (panel(each, members="a,b,c") for each in (frame, shuffled))
    assert first.estimates == second.estimates
    assert first.signals_by_row[shuffled["index"]].equals(second.signals_by_row)


def test_the_leaking_coding_is_reported_apart_and_never_written(tmp_path):
    rng = np.random.default_rng(0)
    said = {"a": "Paris", "b": "Rome", "c": "Oslo"}
    rows = [(m, item, said[m], rng.random() < 0.5) for m in said for item in range(40)]
    frame = pl.DataFrame(rows, ["model", "item", "answer", "correct"], orient="row")
    result = panel(frame, coding="label-leaking", output=tmp_path / "out.csv")
    leaked = frame.select(pl.col("correct") * (pl.col("correct").sum().over("item") - 1.0))
    assert result.estimate("auroc").value == 0.5
    assert result.estimate("auroc", variant="label_leaking").value == pytest.approx(
        roc_auc_score(frame["correct"], leaked)
    )
    written = pl.read_csv(tmp_path / "out.csv")
    assert written.columns == [*frame.columns, "agreement"]
    assert set(written["agreement"]) == {0}


def test_a_panel_that_loses_says_so(simulated):
    frame = simulated({"a": 2.0, "b": -2.0, "c": -2.0})
    knows = pl.when(pl.col("model") == "a").then(pl.col("correct") * 0.9).otherwise("confidence")
    result = panel(frame.with_columns(confidence=knows))
    assert result.outcomes["a"] == result.best.outcome == "worse"
    assert "Use the best member instead" in repr(result)


def test_incomplete_runs_are_counted_and_can_be_dropped(five):
    frame = five.filter((pl.col("model") != "e") | (pl.col("item") < 100))
    result = panel(frame)
    assert result.rows.excluded == {"a mate has no row": 800}
    assert "4 models share 300 items without e" in result.findings[0].text
    assert panel(frame, drop_incomplete=True).members == list("abcd")


def test_a_model_that_shares_nothing_is_left_out_unless_it_was_named(five):
    frame = five.with_columns(pl.col("item") + 1000 * (pl.col("model") == "e"))
    assert "members_left_out" in codes(panel(frame))
    with pytest.raises(InputError, match="No item was answered by all 3"):
        panel(frame, members="a,b,e")


def test_the_search_finds_the_useful_mates(simulated):
    useless = {f"noise{at}": -9.0 for at in range(8)}
    best = panel(simulated({"a": 2.0, "b": 1.8, "c": 1.6} | useless, items=600)).best
    assert {best.lead, *best.mates} == set("abc")
    assert (best.outcome, best.search_items, best.held_out_items) == ("better", 300, 300)


def test_the_search_is_judged_on_items_that_it_did_not_see():
    # Among 60 coin-flippers the luckiest looks about 62% right on the items that chose it.
    rng, held_out = np.random.default_rng(0), []
    models, items = np.divmod(np.arange(60 * 200), 200)
    for _ in range(3):
        right = rng.random(len(items)) < 0.5
        answer = rng.choice(list("ABCD"), len(items))
        frame = pl.DataFrame({"model": models, "item": items, "answer": answer, "correct": right})
        result = panel(frame)
        held_out += [
            result.estimate("aurc", variant=f"held_out_{v}").value for v in ("panel", "alone")
        ]
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(("size", "budget"), [(None, 0.3), (None, 3.0), (3, 1.4), (2, 10.1)])
def test_the_search_keeps_to_its_size_and_budget(five, size, budget):
    cost = {"a": 10, "b": 1, "c": 0.1, "e": 0.2}
    best = panel(five, size=size, cost=cost, budget=budget).best
    seated = [best.lead, *best.mates]
    assert len(set(seated)) == (size or len(seated))
    assert best.cost == pytest.approx(sum(cost[model] for model in seated))
    assert max(best.cost, best.alone_cost) <= budget + 1e-9


def test_self_consistency_and_entropy_of_one_models_samples():
    said = ["Paris", "paris.", "Lyon", "I don't know", *["Rome"] * 4]
    frame = pl.DataFrame({"item": [1] * 4 + [2] * 4, "answer": said})
    result = panel(frame.with_columns(correct=pl.col("answer").str.contains("aris|Rome")))
    assert result.signals_by_row.to_dict(as_series=False) == {
        "self_consistency": pytest.approx([1 / 3, 1 / 3, 0, 0, 1, 1, 1, 1]),
        "answer_entropy": pytest.approx([1.5 * math.log(2)] * 4 + [0] * 4),
    }
    assert result.estimate("auroc", signal="self_consistency").value == 1
    assert result.extra_calls == 3


def test_self_consistency_is_the_one_that_the_audit_measures():
    said = ["Paris", "paris.", None, "I don't know", "Rome", "Rome", "Oslo", None]
    frame = pl.DataFrame({"item": [1] * 4 + [2] * 4, "answer": said, "confidence": 0.5})
    audited = read_answers(frame).frame["signal:self_consistency"].to_list()
    for options in ({}, {"signal": "confidence"}):
        shares = panel(frame, **options).signals_by_row["self_consistency"]
        assert shares.to_list() == pytest.approx(audited)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.drop("answer"), {}, "--map answer="),
        (lambda f: f.drop("item"), {}, "--map item="),
        (lambda f: f.filter(model="a"), {}, "No item was answered twice"),
        (lambda f: f, {"members": "a"}, "two or more models"),
        (lambda f: f, {"members": "a,z"}, "'z' is not among the models"),
        (lambda f: f, {"size": 6}, "needs 6 models"),
        (lambda f: f, {"budget": 1}, "buys no panel"),
        (lambda f: f, {"cost": {"a": -1}}, "0 or more"),
        (lambda f: f, {"coding": "paper"}, "label-free or label-leaking"),
    ],
)
def test_bad_input_is_refused_with_its_cause(five, change, options, message):
    with pytest.raises(InputError, match=message):
        panel(change(five), **options)


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f,
        lambda f: f.drop("correct"),
        lambda f: f.drop("confidence"),
        lambda f: f.with_columns(correct=True),
        lambda f: f.with_columns(answer=pl.lit("A")),
        lambda f: f.with_columns(pl.when(model="a").then(pl.col("correct", "confidence"))),
        lambda f: f.filter(item=0),
        lambda f: f.filter(pl.col("model") < "c"),
        lambda f: f.with_columns(model=pl.lit("one")),
        lambda f: f.with_columns(model=pl.lit("one")).drop("correct"),
        lambda f: f.with_columns(model="<b>" + pl.col("model")),
    ],
)
def test_every_output_copes_with_thin_data(five, change, tmp_path):
    result = panel(change(five))
    result.save_report(tmp_path / "report.html")
    assert result.to_json()
    assert "extra call" in repr(result)
    assert "<b>a" not in result._repr_html_()
    assert result.rows.used > 0
