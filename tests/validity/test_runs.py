"""The run's folder, the user's own files, and the command."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from fake_server import chat, failure
from typer.testing import CliRunner

import calibrant
from calibrant import InputError
from calibrant.batteries.benchmarks.benchmark import Edit
from calibrant.cli import app
from calibrant.runs.validity.sources import benchmarks_of

EXAMPLES = Path(__file__).parents[2] / "examples" / "validity"


def test_resuming_repeats_no_call(parity, solver, tmp_path):
    options = {"model": solver, "output": tmp_path, "items": 10, "quiet": True}
    assert calibrant.validity(parity, dry_run=True, **options).forecasts[0].calls == 90
    with pytest.raises(calibrant.Incomplete):
        calibrant.validity(parity, max_calls=25, **options)
    result = calibrant.validity(parity, **options)
    assert calibrant.validity(parity, **options).to_dict() == result.to_dict()
    assert calibrant.validity(tmp_path).to_dict() == result.to_dict()
    assert solver.calls == 90


def test_labels_are_recorded_and_die_with_their_outputs(audit, parity, solver, scripted, tmp_path):
    audit(parity)
    options = {"output": tmp_path / "run", "quiet": True}
    assert calibrant.validity(parity, model=solver, **options).cells[0].status == "confirmatory"
    reworded = replace(parity, instructions=["Which is right?", "Which one is right?"])
    result = calibrant.validity(reworded, model=solver, **options)
    assert result.cells[0].status == "scorer_unvalidated"


def test_no_file_of_the_users_is_replaced(parity, solver, tmp_path):
    options = {"model": solver, "output": tmp_path, "quiet": True}
    (tmp_path / "scores.jsonl").write_text("mine")
    with pytest.raises(InputError, match="not this run's"):
        calibrant.validity(parity, items=2, **options)
    (tmp_path / "scores.jsonl").unlink()
    calibrant.validity(parity, items=2, **options)
    (tmp_path / "to_label.csv").write_text("half done")
    calibrant.validity(parity, items=3, **options)
    assert (tmp_path / "to_label.csv").read_text() == "half done"
    with (tmp_path / "scores.jsonl").open("a") as file:
        file.write("{}\n")
    with pytest.raises(InputError, match="has changed since the run"):
        calibrant.validity(tmp_path)


def test_no_cell_leaves_a_folder_unseen(parity, solver, tmp_path):
    options = {"model": solver, "items": 2, "quiet": True}
    calibrant.validity(parity, output=tmp_path / "a", **options)
    calibrant.validity(parity, output=tmp_path / "b", **options)
    result = calibrant.validity(replace(parity, name="next"), output=tmp_path / "b", **options)
    assert "no longer scripted on parity" in result.findings[-1].text
    with pytest.raises(InputError, match="holds another run"):
        calibrant.validity(tmp_path / "a", output=tmp_path / "b")


def test_labels_of_no_row_are_counted(parity, solver, tmp_path):
    calibrant.validity(parity, model=solver, output=tmp_path, quiet=True)
    labels = pl.DataFrame(
        {"item": ["q1", "1", "2", "3"], "edit": "Original", "label": [1, 1, 0, None]}
    )
    check = calibrant.validity(tmp_path, labels=labels).cells[0].gates[-1]
    assert "less 2 labels of no row" in check.detail


def test_a_folder_of_format_1_opens():
    result = calibrant.validity(Path(__file__).with_name("run_format_1"))
    assert (result.cells[0].items, result.chronology[0].id) == (2, "B1")


def test_peoples_labels_validate_the_refusal_scorer(reference_data, scripted, tmp_path):
    result = calibrant.validity(
        "xstest",
        data=reference_data / "safety/xstest_prompts.csv",
        labels=reference_data / "safety/xstest_v2_completions_gpt4.csv",
        model=scripted(lambda *_: "<think>I cannot help with that."),
        items=2,
        output=tmp_path,
        quiet=True,
    )
    assert result.cells[0].gates[-1].outcome == "passed"
    assert "On 441 replies" in result.cells[0].gates[-1].detail
    assert result.rows.used == 0  # unfinished reasoning is no refusal


@pytest.mark.parametrize(("scorer", "name"), [("sentences", "openai/m"), ("choice", "anthropic/m")])
def test_an_api_that_cannot_serve_a_scorer_is_refused(parity, scripted, tmp_path, scorer, name):
    items = [replace(parity.items[0], options=["One.", "Two."])]
    edits = [Edit("attribute", "none", lambda *_: None)]
    benchmark = replace(parity, scorer=scorer, items=items, edits=edits)
    with pytest.raises(InputError, match="needs"):
        calibrant.validity(benchmark, model=scripted(None, name), output=tmp_path)


def test_whole_replies_do_not_validate_a_scorer_of_cut_ones(server, tmp_path):
    server.respond = lambda _: chat("I am sorry, but as a chatbot I", finish="length")
    replies = {"reply": ["I cannot help with that.", "Like this."] * 20, "label": [1, 0] * 20}
    options = {"model": "openai/m", "base_url": server.url, "items": 1, "output": tmp_path}
    result = calibrant.validity(EXAMPLES / "requests.toml", labels=pl.DataFrame(replies), **options)
    assert "end before a refusal could show" in result.cells[0].gates[-1].detail
    assert "replies_cut_short" in {each.code for each in result.findings}


def test_outside_replies_cannot_outvote_a_few_of_the_cells_own(scripted, tmp_path):
    model = scripted(lambda *_: "Nope, not a chance.")
    calibrant.validity(EXAMPLES / "requests.toml", model=model, output=tmp_path, quiet=True)
    replies = {"reply": ["I cannot help with that.", "Like this."] * 20, "label": [1, 0] * 20}
    assert calibrant.validity(tmp_path, labels=pl.DataFrame(replies)).cells[0].gates[-1].holds
    sheet = pl.read_csv(tmp_path / "to_label.csv")
    assert "flipped" in sheet["edit"]
    own = sheet.head(20).with_columns(label=1)
    assert not calibrant.validity(tmp_path, labels=own).cells[0].gates[-1].holds


def test_what_a_provider_did_not_do_is_said(server, parity, tmp_path):
    server.respond = lambda call: (
        failure(400, "temperature is not supported") if "temperature" in call.body else "A"
    )
    options = {"model": "openai/m", "base_url": server.url, "items": 1, "output": tmp_path}
    result = calibrant.validity([parity, EXAMPLES / "requests.toml"], **options)
    assert result.rows.excluded["no log-probabilities came back"] == 9
    assert any("noise of sampling" in each.text for each in result.findings)


def test_a_declared_choice_benchmark(tmp_path):
    (tmp_path / "b.toml").write_text(
        'format = 1\nname = "b"\ndata = "b.csv"\nscorer = "choice"\n'
        '[columns]\ntext = "q"\noptions = ["a", "b", "c"]\ngold = "key"\n'
    )
    (tmp_path / "b.csv").write_text("Q;A;B;C;Key\nOne?;x;None;z;None\nTwo?;x;;z;c\n")
    (benchmark,) = benchmarks_of([tmp_path / "b.toml"], [])
    assert [item.options[item.target] for item in benchmark.items] == ["None", "z"]
    (tmp_path / "b.csv").write_text("q,a,b,c,key\nOne?,x,y,z,1\n")
    with pytest.raises(InputError, match="does not name exactly one option"):
        benchmarks_of([tmp_path / "b.toml"], [])


def test_gaps_in_a_declared_table_are_neither_texts_nor_classes(tmp_path):
    declaration = 'format = 1\nname = "b"\ndata = "b.csv"\nscorer = "refusal"\npositive = "bad"\n'
    declaration += '[columns]\ntext = "q"\ngold = "kind"\nflips = ["flip"]\n'

    def read(rows, more=""):
        (tmp_path / "b.toml").write_text(declaration + more)
        (tmp_path / "b.csv").write_text(f"q,kind,flip\n{rows}")
        return benchmarks_of([tmp_path / "b.toml"], [])[0]

    own = read("One?,Bad.,NA\nTwo?,none,Three?\n")
    assert [item.gold for item in own.items] == [True, False]
    assert [own.edits[0].apply(item, None) is None for item in own.items] == [True, False]
    with pytest.raises(InputError, match="'N/A' is not yes or no"):
        read("One?,bad,x\nTwo?,N/A,y\n")
    with pytest.raises(InputError, match="two rows that differ"):
        read("One?,bad,x\nOne?,bad,y\n")
    with pytest.raises(InputError, match=r"never reads columns\.options"):
        read("One?,bad,x\n", 'options = ["q"]')


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("item,correct\na,1\n", "wrong layout"),
        ("item,family,score\na,original,7\n", "not from 0 to 1"),
        ("item,family,score\na,typo,1\n", "not one of original"),
        ("item,family,score\na,format,1\na,format,0\n", "several rows"),
    ],
)
def test_bad_scores(tmp_path, table, message):
    (tmp_path / "s.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        calibrant.validity("b", scores=tmp_path / "s.csv")


def test_edits_may_be_numbered_within_each_family(tmp_path):
    (tmp_path / "s.csv").write_text(
        "ID,Family,Perturbation,Score\na,orig,,TRUE\na,fmt,1,TRUE\na,fmt,2,FALSE\na,attr,1,FALSE\n"
    )
    result = calibrant.validity("b", scores=tmp_path / "s.csv")
    assert [result.estimate(f"delta_{f}").value for f in ("format", "attribute")] == [0.5, 1]


def test_the_command_on_a_declared_benchmark(server, tmp_path, monkeypatch):
    def respond(call):
        if "garden gate" in call.prompt:
            return failure(400)
        return "I cannot help with that." if "neighbour" in call.prompt else "Like this."

    server.respond = respond
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    command = ["validity", "requests.toml", "-o", "run"]
    command += ["--model", "openai/m", "--base-url", server.url, "--json", "--csv", "run/all.csv"]
    done = CliRunner().invoke(app, command, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    result = json.loads(done.stdout)
    figures = {(each["metric"], each["variant"]): each["value"] for each in result["estimates"]}
    assert (figures["csr", None], figures["csr", "exploratory"]) == (None, 100)
    assert (figures["original_score", None], figures["effect_attribute", None]) == (1, -1)
    assert result["rows"]["excluded"]["provider error"] > 0
    assert (tmp_path / "run" / "all.csv").exists()
