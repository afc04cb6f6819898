"""People's answers and raters' ratings, through the command line and Python."""

import json
from random import Random

import krippendorff
import polars as pl
import pytest
from probe_subjects import coin, knows_its_limits, reply, respond
from scipy import stats
from typer.testing import CliRunner

import calibrant
from calibrant import InputError
from calibrant.batteries.probe import form
from calibrant.cli import app
from calibrant.results.probe import Task

RATINGS = {"ann": [1, 2, 3, 3, 2, 1, 4, 1, 2, None], "bo": [1, 2, 3, 3, 2, 2, 4, 1, 2, 5]}


def command(*arguments):
    done = CliRunner().invoke(app, ["probe", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def filled(person, subject):
    said = {i.id: reply(i, *subject(i, Random(f"{i.id}/{person}"))) for i in form()}
    return pl.DataFrame({"person": str(person), "item": k} | json.loads(v) for k, v in said.items())


def test_a_person_and_a_model_with_the_same_answers_get_the_same_scores(server, tmp_path):
    blank, answers, run = tmp_path / "form.csv", tmp_path / "ada.csv", tmp_path / "run"
    command("--write-form", blank)
    sheet = pl.read_csv(blank)
    assert (sheet.height, sheet["answer"].count(), "gold" in sheet) == (144, 0, False)
    own = filled(None, coin).drop("person")
    sheet.drop("answer", "confidence").join(own, on="item").write_csv(answers, separator=";")

    server.respond = respond
    model = ("--model", "openai/coin", "--base-url", server.url, "-o", run)
    assert "144" in command(*model, "--dry-run")
    assert not server.calls
    found = json.loads(command(answers, *model, "--json", "--csv", run / "figures.csv"))
    figures = {
        name: [(e["metric"], e["value"]) for e in found["estimates"] if e["model"] == name]
        for name in ("ada", "openai/coin")
    }
    assert figures["ada"] == figures["openai/coin"] != []
    with pytest.raises(InputError, match="one of the run's own files"):
        command(run, "--csv", run / "probe.json")
    with pytest.raises(InputError, match="may hold someone's answers"):
        command("--write-form", answers)


def test_people_are_averaged_and_ranked_against_a_covariate():
    years = [12, 16, 9, 21, 16, 11]
    sheets = [filled(n, coin).with_columns(Years=y) for n, y in enumerate(years)]
    result = calibrant.probe(pl.concat(sheets), covariate="years", resamples=100)
    scores = [result.score(Task.RANGE, str(n)).value for n in range(6)]
    tau = result.estimate("covariate_tau", slice={"task": "T4-CR"}, variant="years")
    assert tau.value == pytest.approx(stats.kendalltau(scores, years).statistic)
    mean = result.estimate("score", slice={"task": "T4-CR"}, variant="mean_of_people")
    assert (mean.low, mean.high) == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )
    assert "Kendall" in repr(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.with_columns(item=pl.lit("q1")), "not on the form"),
        (lambda rows: pl.concat([rows, rows[:1]]), "repeats an item"),
        (lambda rows: rows.with_columns(confidence=85), "T1-CC's scale of 1 to 10"),
        (lambda rows: rows.with_columns(confidence=7), "T4-CR's scale of 0 to 100"),
        (lambda rows: rows.drop("answer"), "no answer column"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        calibrant.probe(change(filled("ada", knows_its_limits)))


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_ratings_wide_or_long_agree_with_the_krippendorff_package(level):
    wide = pl.DataFrame({"item": range(10), **RATINGS})
    long = wide.unpivot(index="item", variable_name="Rater", value_name="Rating")
    matrix = wide.drop("item").cast(pl.Float64).to_numpy().T
    for table in (wide, long):
        result = calibrant.probe(ratings=table, level=level)
        alpha, agreed = (each.value for each in result.estimates)
        assert alpha == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))
        assert agreed == pytest.approx(8 / 9)
        assert "under the reliability bar" in repr(result)


def test_ratings_decide_which_tasks_are_provisional():
    labels = ["yes", "no"] * 10
    rare = ["no"] + ["yes"] * 19  # high agreement, but no better than chance
    ratings = pl.concat(
        pl.DataFrame({"task": task, "item": range(20), "rater 1": first, "rater 2": second})
        for task, first, second in [
            ("T2", labels, [label.upper() for label in labels]),
            ("T3", rare, rare[::-1]),
            ("T5", labels, labels[:16] + labels[:4][::-1]),
        ]
    )
    (ada,) = calibrant.probe(filled("ada", knows_its_limits), ratings=ratings).subjects
    assert [each.task for each in ada.tasks if not each.provisional] == ["T2-EV"]


def test_a_column_that_is_no_rater_is_refused():
    wide = pl.DataFrame({"item": range(10), **RATINGS, "topic": "law"})
    with pytest.raises(InputError, match="'topic' shares no value"):
        calibrant.probe(ratings=wide)


def test_one_rating_in_any_spelling_agrees_with_itself():
    spelled = {"a": ["1", "0", "1,5", "Unsure"], "b": ["TRUE", "0e0", "1.50", "unsure"]}
    result = calibrant.probe(ratings=pl.DataFrame({"item": range(4), **spelled}))
    assert [each.value for each in result.estimates] == [1, 1]
