import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from fake_server import chat
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import calibrant
from calibrant.cli import app
from calibrant.models.protocol import ModelUnusable
from calibrant.results.score import READOUTS

SCORED = Path(__file__).with_name("scored.jsonl")


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def rows(row):
    """Nine distinct calls that can run, one that cannot, and one that cannot be read."""
    found = [
        row(f"Weather for {n % 3} days?", arguments={"city": "Reno, NV", "days": n}, correct=n < 3)
        for n in [*range(9), 0, 1]
    ]
    found += [
        row(name="<script>alert(1)</script>", correct=False),
        row(correct=True) | {"tools": []},
    ]
    return [
        each | {"id": f"r{n}", "error_type": None if each["correct"] else "ab"[n % 2]}
        for n, each in enumerate(found)
    ]


@pytest.fixture
def steps_weighed(surrogate, monkeypatch):
    seen, weigh = [], surrogate._weigh
    monkeypatch.setattr(surrogate, "_weigh", lambda step: seen.append(step) or weigh(step))
    return seen


def test_the_command_keeps_the_rows_and_reports_true_figures(tmp_path, folder_of, rows):
    calls, out, page = (tmp_path / name for name in ("calls.jsonl", "out.jsonl", "out.html"))
    calls.write_text("\n".join(map(json.dumps, rows)))
    options = ["--surrogate", f"hf/{folder_of('qwen3')}", "--json", "--report", page]
    done = CliRunner().invoke(app, list(map(str, ["score", calls, "-o", out, *options])))
    assert done.exit_code == 0, done.output
    scored, result = lines(out), json.loads(done.stdout)
    assert [{key: each[key] for key in row} for row, each in zip(rows, scored, strict=True)] == rows
    assert scored[0].keys() >= lines(SCORED)[0].keys() - {"item"}
    assert (scored[-1]["score"], scored[-1]["unscored_reason"]) == (None, "There are no tools.")
    assert result["rows"] == {"read": 13, "used": 12, "excluded": {"no score": 1}}

    def figure(metric, signal, variant=None, **within):
        wanted = {"metric": metric, "signal": signal, "slice": within, "versus": None}
        wanted["variant"] = variant
        return next(e["value"] for e in result["estimates"] if wanted.items() <= e.items())

    def auroc(some, name, sign=1):
        values = [-1e9 if each[name] is None else sign * each[name] for each in some]
        return pytest.approx(roc_auc_score([each["correct"] for each in some], values))

    used = scored[:-1]
    for name in ("score", *READOUTS):
        assert figure("auroc", name) == auroc(used, name)
    assert figure("auroc", "call_length") == auroc(used, "call_length", -1)
    assert figure("auroc", "score", "missing_ranked_last") == auroc(scored, "score")
    assert "leaves out 1 labelled row with no score" in page.read_text("utf-8")
    of_a = [each for each in used if each["error_type"] != "b"]
    assert figure("auroc", "score", error_type="a") == auroc(of_a, "score")
    scores = np.array([each["score"] for each in used])
    cut = np.sort(scores)[6]
    above, tied = scores > cut, scores == cut
    kept = above + tied * (6 - above.sum()) / tied.sum()
    right = np.average([each["correct"] for each in used], weights=kept)
    assert figure("accuracy_at_50", "score") == pytest.approx(right)
    assert "<mark>&#34;&lt;script&gt;alert(1)" in page.read_text("utf-8")


def test_an_interrupted_run_resumes_and_no_call_is_scored_twice(
    tmp_path, surrogate, rows, steps_weighed, monkeypatch
):
    out, weigh = tmp_path / "out.jsonl", surrogate._weigh

    def interrupted(step):
        if len(steps_weighed) == 4:
            raise KeyboardInterrupt
        return weigh(step)

    with monkeypatch.context() as patch:
        patch.setattr(surrogate, "_weigh", interrupted)
        with pytest.raises(calibrant.Incomplete):
            calibrant.score(rows, output=out, surrogate=surrogate)
    assert not out.exists()
    assert calibrant.score(rows, output=out, surrogate=surrogate).scored == 12
    assert len(steps_weighed) == 9


def test_transcripts_with_odd_text_and_their_own_confidence(tmp_path, surrogate, tools):
    def episode(number, *calls):
        said = [{"role": "user", "content": "Reno \ud83d"}]
        said += [{"role": "assistant", "tool_calls": [call]} for call in calls]
        return {"task_id": number, "reward": number % 2, "stated_confidence": 70, "traj": said}

    call = {"name": "weather", "arguments": {"\ud83d": 1, "city": "\ud83d\x00", "unit": "\ud83d"}}
    episodes = [episode(0, call, call), episode(1, call), episode(2)]
    found = calibrant.score(episodes, tools=tools, surrogate=surrogate, map={"correct": "reward"})
    assert [(each["item"], each["score"] is None) for each in found.records] == [
        *[(0, False)] * 2,
        (1, False),
        (2, True),
    ]
    assert found.estimate("auroc", signal="confidence").value == 0.5
    found.save(tmp_path / "out.jsonl")
    assert lines(tmp_path / "out.jsonl") == found.records
    assert (repr(found) + found._repr_html_()).encode()
    audited = calibrant.audit(found.calls, map={"correct": "reward"}, resamples=100)
    assert audited.estimate("auroc", signal="score").n == 3


def test_a_bad_label_is_refused_before_any_scoring(surrogate, row, steps_weighed):
    with pytest.raises(calibrant.InputError, match="perhaps"):
        calibrant.score([row(correct="perhaps")], surrogate=surrogate)
    assert not steps_weighed


def test_too_many_slices_never_lose_a_finished_run(surrogate, row, steps_weighed):
    rows = [row(name="absent", category=n, correct=n % 2) for n in range(2100)] + [row()]
    with pytest.raises(calibrant.InputError, match="--by category"):
        calibrant.score(rows, surrogate=surrogate, by="category")
    assert not steps_weighed
    assert not calibrant.score(rows[-200:], surrogate=surrogate, resamples=100).slicings


def test_a_misnamed_surrogate_is_refused_before_the_actor_is_asked(server, row):
    with pytest.raises(ModelUnusable, match="no such folder"):
        calibrant.score([row()], surrogate="hf/./absent", actor="openai/a", base_url=server.url)
    assert not server.calls


def test_a_confidence_on_another_scale_needs_only_the_option_that_is_suggested(surrogate, row):
    rows = [row(confidence=9, correct=True), row(confidence=2, correct=False)]
    with pytest.raises(calibrant.InputError, match="--scale 1-10"):
        calibrant.score(rows, surrogate=surrogate)
    found = calibrant.score(rows, surrogate=surrogate, scale="1-10", resamples=100)
    assert found.estimate("auroc", signal="confidence").value == 1
    assert [each["confidence"] for each in found.records] == [9, 2]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"base_url": "http://127.0.0.1:1/v1"}, "--surrogate-url"),
        ({"surrogate": "vllm/a/b"}, "--surrogate-url"),
        ({"actor": "openai/a", "scale": "1-10"}, "Leave out --scale"),
    ],
)
def test_options_that_do_not_fit_together_name_the_fix(row, options, advice):
    with pytest.raises(calibrant.InputError, match=advice):
        calibrant.score([row()], **options)


def test_a_readout_is_never_offered_as_the_missing_label(surrogate, row):
    scored = calibrant.score([row(passed=True), row(passed=False)], surrogate=surrogate).calls
    found = calibrant.audit(scored, resamples=100).findings
    (text,) = (each.text for each in found if each.code == "no_labels")
    assert text.endswith("It could be: 'passed'.")


def test_without_the_local_extra_it_imports_and_says_what_to_install(row):
    absent = dict.fromkeys(["jsonschema", "referencing", "torch", "transformers"])
    program = f"import sys; sys.modules |= {absent}; import calibrant; calibrant.score({[row()]})"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "needs the local extra" in done.stderr


def test_the_inputs_own_score_is_kept_and_a_scored_file_can_be_scored_again(surrogate, row):
    first = calibrant.score([row(Score=7)], surrogate=surrogate)
    assert first.records[0]["previous_Score"] == 7
    assert "Scored 1 of 1 row" in repr(first)
    again = calibrant.score(first.records, surrogate=surrogate)
    assert again.records[0].keys() == first.records[0].keys()


def test_the_actor_gives_its_confidence_and_its_calls_again(server, surrogate, row):
    def respond(call):
        if "tools" not in call.body:
            return '{"confidence": 80}'
        function = {"name": "weather", "arguments": '{"days": 2.0, "city": "Reno, NV"}'}
        return [
            chat(None, tool_calls=[{"id": "1", "type": "function", "function": function}]),
            f"<tool_call>[{json.dumps(function)}]</tool_call>",
            f"<tool_call>{json.dumps(function | {'name': 'other'})}</tool_call>",
            "I cannot say.",
        ][call.body["seed"]]

    server.respond = respond
    rows = [row(arguments={"city": "Reno, NV", "days": n}, correct=n == 2) for n in (2, 3)]
    rows[0]["stated_confidence"] = 10
    found = calibrant.score(
        rows, surrogate=surrogate, actor="openai/a", base_url=server.url, samples=4
    )
    assert [(r["confidence"], r["self_consistency"]) for r in found.records] == [
        (0.8, 0.5),
        (0.8, 0),
    ]
    assert found.records[0]["previous_stated_confidence"] == 10
    assert found.estimate("auroc", signal="self_consistency").value == 1
    assert sorted(c.body["seed"] for c in server.calls if "tools" in c.body) == [0, 1, 2, 3]
    assert "correct" not in json.dumps([call.body for call in server.calls])


def test_scored_files_go_into_audit_and_certify_with_no_flags(tmp_path):
    audited = {each.signal for each in calibrant.audit(SCORED, resamples=100).estimates}
    assert audited >= {"score", *READOUTS}
    assert "call_length" not in audited

    rng, first = np.random.default_rng(0), lines(SCORED)[0]
    many = [
        first | {"item": n, "score": s, "correct": s > 0.3}
        for n, s in enumerate(rng.random(600).tolist())
    ]
    (path := tmp_path / "many.jsonl").write_text("\n".join(map(json.dumps, many)))
    (rule,) = calibrant.certify(path, resamples=100).policy.rules
    assert rule.signals[0].name == "score"
    assert rule.bound_to == {
        n: first[n] for n in ("surrogate", "surrogate_revision", "template_hash")
    }


def test_certify_never_reverses_the_score():
    bound = dict.fromkeys(("surrogate", "surrogate_revision", "template_hash"), "x")
    scores = np.linspace(0, 1, 240)
    upside_down = pl.DataFrame({"score": scores, "correct": scores < 0.7} | bound)
    as_given = upside_down.with_columns(score=1 - pl.col("score"))
    assert calibrant.certify(as_given, resamples=100).policy.rules
    policy = calibrant.certify(upside_down, resamples=100).policy
    assert not (policy and policy.rules)


def test_a_column_called_score_is_no_signal_elsewhere():
    bare = pl.DataFrame({"confidence": [0.2, 0.9], "correct": [0, 1], "score": [0, 1]})
    assert {each.signal for each in calibrant.audit(bare, resamples=100).estimates} == {
        "confidence"
    }
    both = calibrant.audit([SCORED, bare], resamples=100)
    assert not any(
        each.value
        for each in both.estimates
        if (each.signal, each.metric) == ("score", "auroc") and each.model in ("model", "frame 2")
    )
