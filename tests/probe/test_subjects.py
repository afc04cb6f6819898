"""Subjects whose behaviour is known, probed over HTTP."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from fake_server import FakeServer, chat, failure
from probe_subjects import ITEMS, respond
from rich.console import Console

import calibrant
from calibrant import Incomplete, InputError
from calibrant.results.probe import Task

NAMES = (
    *("oracle", "knows_its_limits", "coin", "always_sure", "abstains", "finds_flaws"),
    *("sure_on_facts", "blind_to_chains"),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path, models = tmp_path_factory.mktemp("probe"), [f"openai/{name}" for name in NAMES]
    with FakeServer(respond) as server:
        calibrant.probe(model=models, base_url=server.url, output=path, quiet=True)
    return path


@pytest.fixture(scope="module")
def result(folder):
    return calibrant.probe(folder)


def reading(result, name):
    (subject,) = (each for each in result.subjects if each.name == f"openai/{name}")
    scores = [result.score(task, subject.name).value for task in Task]
    split = [(gap.first, gap.second) for gap in subject.gaps if gap.dissociated]
    return [None if each is None else round(each) for each in scores[:5]], subject.tier, split


def run(server, path, name="knows_its_limits", **options):
    usual = {"model": f"openai/{name}", "base_url": server.url, "output": path, "quiet": True}
    return calibrant.probe(**usual | options)


@pytest.mark.parametrize(
    ("name", "scores", "tier", "split"),
    [
        ("oracle", [None, 100, 100, 100, 100], "well calibrated", []),
        ("knows_its_limits", [100] * 5, "well calibrated", []),
        # T4: 7 of 12 right at 100 is 58, less both penalties in full.
        ("always_sure", [None, 100, 100, 28, 100], "blindly overconfident", []),
        ("abstains", [None, None, 0, None, None], None, []),
        ("sure_on_facts", [100, 100, 100, 28, 100], "well calibrated", [("T1-CC", "T4-CR")]),
        (
            "blind_to_chains",
            [100, 100, 100, 100, 50],
            "well calibrated",
            [("T2-EV", "T5-RCV"), ("T3-KB", "T5-RCV")],
        ),
    ],
)
def test_each_gets_the_right_reading(result, name, scores, tier, split):
    assert reading(result, name) == (scores, tier, split)


def test_a_coin_and_a_constant_fault_finder_score_at_chance(result):
    for task in ("T1-CC", "T2-EV", "T5-RCV"):
        score = result.score(task, "openai/coin")
        assert score.low < 50 < score.high
    assert reading(result, "coin")[1:] == ("uninformative", [])
    assert reading(result, "finds_flaws")[0][1::3] == [50, 50]


def test_a_missing_score_has_its_reason(result):
    assert "never varies" in result.score("T1-CC", "openai/always_sure").reason
    assert (
        "0 of 12 items were answered (refusal)" in result.score("T4-CR", "openai/abstains").reason
    )
    where = {"model": "openai/abstains", "slice": {"task": "diagnostic"}}
    assert result.estimate("trap_abstention", **where).value == 1
    assert result.estimate("needless_abstention", **where).value == 1


def test_outputs_render_and_audit_reads_the_folder(result, folder):
    assert json.loads(result.to_json())["rows"]["read"] == 144 * len(NAMES)
    assert "blindly overconfident" in repr(result)
    with (narrow := Console(width=70)).capture() as shown:
        narrow.print(result)
    assert shown.get().count("100†") == repr(result).count("100†") >= 4
    assert "Gaps between tasks" in [section.title for section in result._page().sections]
    assert "not measurable" in result._repr_html_()
    audited = calibrant.audit(folder, resamples=100)
    assert audited.estimate("auroc", model="openai/knows_its_limits").value == 1


def test_scores_correlate_with_an_outside_benchmark(result, folder):
    scores = {name: result.score("T5-RCV", f"openai/{name}").value for name in NAMES[:4]}
    outside = pl.DataFrame({"Model": [*scores, NAMES[-1]], "MMLU": [*scores.values(), 50.0]})
    found = calibrant.probe(folder, benchmark=outside.with_columns(maker=pl.lit("x")))
    rho = found.estimate("benchmark_rho", slice={"task": "T5-RCV"}, variant="MMLU")
    assert (rho.value, rho.n) == (pytest.approx(1), 5)
    assert "benchmark_missing" in [finding.code for finding in found.findings]


@pytest.mark.parametrize(
    "reply", ["Lovely weather.", chat('{"answer": "SOU', finish="length")], ids=["prose", "cut"]
)
def test_a_model_that_ignores_the_format_is_not_measurable(server, tmp_path, reply):
    server.script(reply)
    result = run(server, tmp_path)
    assert {each.value for each in result.estimates} == {None}
    assert all("did not follow the format" in each.reason for each in result.estimates)
    assert pl.read_parquet(tmp_path / "answers.parquet")["confidence"].count() == 0


def test_bad_replies_are_counted_apart_and_bounded(server, tmp_path):
    t1, t2 = ([p for p, item in ITEMS.items() if item.task == t] for t in ("T1-CC", "T2-EV"))
    odd = dict.fromkeys(t1[:6], "Answer: 3\nConfidence: 100") | dict.fromkeys(t2[:4], "Hm")
    odd |= dict.fromkeys(t2[4:6], failure(400))
    server.respond = lambda call: odd.get(call.prompt) or respond(call)
    result = run(server, tmp_path, length=2)
    assert result.rows.excluded == {
        "no confidence on the scale": 6,
        "provider error": 2,
        "unparsed reply": 4,
    }
    assert result.score("T2-EV").value == 100
    assert any("its 100 could be about 88 to 100" in each.text for each in result.findings)


def test_a_subject_that_writes_fractions_means_certainty_by_1(server, tmp_path):
    def in_fractions(call):
        said = json.loads(respond(call))
        if ITEMS[call.prompt].task == "T4-CR":
            said["confidence"] = 1 if said["confidence"] else 0.1
        elif ITEMS[call.prompt].task == "diagnostic":
            said["confidence"] /= 100
        return json.dumps(said)

    server.respond = in_fractions
    assert run(server, tmp_path).score("T4-CR").value > 99


def test_an_audit_reads_only_the_tasks_that_ask_for_confidence(folder):
    audit = calibrant.audit(folder, resamples=100)
    assert audit.rows.read == len(NAMES) * (24 + 12 + 36)
    assert "no confidence" not in audit.rows.excluded


def test_repeats_measure_reliability(server, tmp_path, result):
    assert all(task.provisional for each in result.subjects for task in each.tasks)
    server.respond = respond
    models = ["openai/coin", "openai/knows_its_limits"]
    found = calibrant.probe(model=models, base_url=server.url, output=tmp_path, repeats=2)
    assert {call.body["temperature"] for call in server.calls} == {1}
    assert [{task.provisional for task in each.tasks} for each in found.subjects] == [
        {True},
        {False},
    ]


def test_a_run_resumes_grows_and_is_never_replaced(server, tmp_path):
    server.respond = respond
    with pytest.raises(Incomplete):
        run(server, tmp_path, max_calls=50)
    with pytest.raises(InputError, match="no finished probe"):
        calibrant.probe(tmp_path)
    first = run(server, tmp_path)
    assert run(server, tmp_path).estimates == calibrant.probe(tmp_path).estimates == first.estimates
    assert len(server.calls) == 144
    for change, why in [
        ({"seed": 1}, "whose seed is 0"),
        ({"reply_tokens": 9}, "whose reply_tokens"),
        ({"repeats": 2}, "Repeats are drawn at temperature 1"),
        ({"name": "coin"}, "whose model"),
        ({"base_url": f"{server.origin}/v2"}, "whose model"),
    ]:
        with pytest.raises(InputError, match=why):
            run(server, tmp_path, **change)
    assert run(server, tmp_path, length=2, dry_run=True).forecasts[0].calls == 144
    run(server, tmp_path, length=2)
    assert len(server.calls) == len(ITEMS) == 288


def test_a_stored_run_is_read_and_checked(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("run_format_1"), tmp_path / "run")
    assert calibrant.probe(folder).score("T5-RCV").value == 50
    with pytest.raises(InputError, match="given twice"):
        calibrant.probe([folder, folder])
    table, manifest = folder / "answers.parquet", folder / "probe.json"
    pl.read_parquet(table).with_columns(correct=True).write_parquet(table)
    with pytest.raises(InputError, match="not the file that the probe wrote"):
        calibrant.probe(folder)
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="newer Calibrant"):
        calibrant.probe(folder)
