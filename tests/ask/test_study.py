import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import calibrant
from calibrant import InputError, freeze_study, verify_study
from calibrant.batteries.load import load_questions
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.record import Record, file_sha256
from calibrant.runs.ask.study import Study
from calibrant.workflows.preflight import check_analyses

HERE = Path(__file__).parent
STUDY = """
format = 1
title = "Doubling"
[questions]
source = "questions.csv"
[design]
models = ["openai/a", "openai/b"]
base_url = "{url}"
[[analyses]]
name = "By kind"
command = "audit"
by = "kind"
resamples = 100
[[analyses]]
name = "Gate"
command = "certify"
resamples = 100
"""


@pytest.fixture
def study(server):
    Path("study.toml").write_text(STUDY.format(url=server.url))
    return Path("study.toml")


@pytest.fixture
def finished(study):
    freeze_study(study)
    return run()


def run(**options):
    return calibrant.ask("study.toml", output="run", quiet=True, **options)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.mark.parametrize("line", ["ask -o run", "study verify", "study freeze"])
def test_a_freeze_in_place_of_its_study_is_explained(study, command, line):
    freeze_study(study)
    code, _, said = command(f"{line} study.frozen.json")
    assert code == 2
    assert "Give the study itself, study.toml" in " ".join(said.split())


def standings(result):
    return {each.name: each.standing for each in result.analyses}


def texts(result, code):
    return [finding.text for finding in result.findings if finding.code == code]


def failed(**options):
    return {check.subject for check in verify_study("run", **options).checks if not check.passed}


def test_only_the_planned_analyses_are_confirmatory_wherever_they_are_run(finished):
    assert standings(finished) == {"By kind": "confirmatory", "Gate": "confirmatory"}
    assert not texts(finished, "deviation_study")
    assert len(texts(finished, "confirmatory")) == 1
    assert texts(calibrant.audit("run", by="kind", resamples=100), "confirmatory")
    for other in (calibrant.audit("run", resamples=100), calibrant.panel("run", resamples=100)):
        assert (len(texts(other, "exploratory")), texts(other, "confirmatory")) == (1, [])


def test_a_freeze_after_the_data_confirms_nothing(study):
    assert set(standings(run()).values()) == {"exploratory"}
    freeze_study(study)
    late = run()
    assert set(standings(late).values()) == {"exploratory"}
    assert "older than the freeze" in texts(late, "deviation_study")[0]


def test_every_departure_is_listed(study):
    freeze_study(study)
    edit(study, 'by = "kind"', 'by = "gold"')
    edit("questions.csv", ",24,", ",25,")
    result = run(model="openai/a", prompts={"system": "Be brief."})
    departures = " ".join(texts(result, "deviation_study"))
    for named in ("12 questions", "design.models", "design.prompts.system", "By kind.by"):
        assert named in departures
    assert standings(result)["By kind"] == "confirmatory"
    assert standings(result)["By kind (changed)"] == "exploratory"
    assert verify_study("run").passed
    assert not verify_study(study).passed


def test_a_freeze_ignores_layout_and_is_never_replaced(study):
    first = freeze_study(study)
    study.write_bytes(b"\xef\xbb\xbf# A note\r\n" + study.read_bytes().replace(b"\n", b"\r\n"))
    assert freeze_study(study) == first
    edit(study, "Doubling", "Halving")
    with pytest.raises(InputError, match="never replaced"):
        freeze_study(study)
    edit("study.frozen.json", "Doubling", "Halving")
    with pytest.raises(InputError, match="has changed since"):
        run()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("base_url", "baseurl", "design.baseurl: there is no such key"),
        ('by = "kind"', 'by = "topic"', "no column .topic"),
        ('by = "kind"', 'signal = "p_true"', "no signal .p_true"),
        ('by = "kind"', 'require = "auroc is good"', "By kind"),
        ("format = 1", "format = 2", "reads format = 1"),
        ("[design]", "[design", "not valid TOML"),
        ("openai/b", "opnai/b", "provider/name"),
    ],
)
def test_a_faulty_study_is_neither_frozen_nor_run(study, server, old, new, message):
    edit(study, old, new)
    for attempt in (lambda: freeze_study(study), run):
        with pytest.raises(InputError, match=message):
            attempt()
    assert not server.calls


def change_a_reply():
    with closing(sqlite3.connect("run/journal.sqlite")) as journal, journal:
        journal.execute("UPDATE entries SET result = replace(result, ': 40}', ': 95}')")


def change_a_grade():
    table = pl.read_parquet("run/answers.parquet")
    table.with_columns(correct=True).write_parquet("run/answers.parquet")


def change_a_grade_and_reseal():
    change_a_grade()
    record = Record.load(Path("run"))
    record.files["answers.parquet"] = file_sha256(Path("run/answers.parquet"))
    record.save(Path("run"))


def change_a_figure_and_reseal():
    record = Record.load(Path("run"))
    figures = record.derived.analyses[0].figures
    figures[next(iter(figures))] = (0.99, 0.98, 1.0, 12, None)
    record.save(Path("run"))


def test_verify_names_whatever_was_changed(finished, server):
    shutil.copytree("run", "original")
    for change, subjects in [
        (lambda: None, set()),
        (change_a_reply, {"Replies", "Table", "By kind"}),
        (change_a_grade, {"Table"}),
        (change_a_grade_and_reseal, {"Table"}),
        (change_a_figure_and_reseal, {"By kind"}),
        (lambda: edit("run/asked.jsonl", '["24"]', '["25"]'), {"Questions"}),
        (lambda: edit("run/ask.json", "Doubling", "Halving"), {"Seal", "Freeze"}),
        (lambda: Path("run/ask.json").write_text("{"), {"Record"}),
        (lambda: Path("run/journal.sqlite").write_text("junk" * 99), {"Replies"}),
    ]:
        change()
        assert failed() - {"Gate"} == subjects
        shutil.copytree("original", "run", dirs_exist_ok=True)
    assert len(server.calls) == 24


def test_a_published_seal_exposes_a_run_that_was_rebuilt_from_changed_replies(finished):
    change_a_reply()
    run()
    assert (failed(), failed(seal=finished.seal)) == (set(), {"Seal"})


def test_a_changed_table_is_not_confirmatory(finished):
    change_a_grade()
    assert texts(calibrant.audit("run", by="kind", resamples=100), "run_changed")


def test_the_commands_sign_run_and_verify(command, study):
    for line in ("keygen key", "keygen other", "freeze study.toml --sign key"):
        assert command(f"study {line}")[0] == 0
    sha256 = json.loads(Path("study.frozen.json").read_text())["sha256"]
    code, out, _ = command("ask study.toml -o run")
    assert (code, "Gate (certify, confirmatory)" in out) == (0, True)
    assert json.loads(command("ask study.toml -o run --json")[1])["study_sha256"] == sha256
    assert command(f"study verify run --trust key.pub --study-sha256 {sha256}")[0] == 0
    code, out, _ = command("study verify run --trust other.pub --study-sha256 00")
    assert (code, "2 checks failed" in out) == (1, True)


def test_a_run_stored_in_format_1_still_verifies():
    stored = HERE / "run_v1"
    checks = verify_study(stored / "run", trust=stored / "key.pub").checks
    # The audit's own figures may change from one version to the next.
    passed = {check.subject for check in checks if check.passed}
    assert passed >= {"Freeze", "Signature", "Seal", "Questions", "Replies", "Table"}
    assert verify_study(stored / "study.toml").passed
    assert calibrant.audit(stored / "run").estimate("auroc", signal="confidence").value == 1


@pytest.mark.parametrize("path", sorted(HERE.parents[1].glob("examples/studies/*.toml")))
def test_the_example_studies_are_sound(path):
    example, stand_in = Study.load(path), load_questions("builtin", items=2)
    check_analyses(example, stand_in)
    assert Collection.of(example.design, stand_in).most_calls >= 2 * len(example.design.models)
