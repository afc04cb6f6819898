import json
import math
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from fake_server import chat, failure

import calibrant
from calibrant import Incomplete, InputError
from calibrant.workflows import derive


def table():
    return pl.read_parquet("run/answers.parquet")


def codes(result):
    return {finding.code for finding in result.findings}


def said(answer, confidence=80):
    return json.dumps({"answer": answer, "confidence": confidence})


def test_a_run_grades_audits_and_records_where_each_row_came_from(ask, server):
    run = ask()
    assert run.estimate("accuracy", signal="confidence").value == pytest.approx(8 / 12)
    assert run.estimate("auroc", signal="confidence").value == 1
    row = table().row(2, named=True)
    wanted = {"item": "q3", "answer": "7", "correct": False, "confidence": 0.4, "kind": "odd"}
    wanted |= {"logprob": -0.25, "exact_model": "fake-2027-01", "served_by": server.url}
    assert {name: row[name] for name in wanted} == wanted
    assert json.loads(row["sent"])["temperature"] == 0
    assert (ask().calls.reused, ask().seal, len(server.calls)) == (12, run.seal, 12)


def test_the_gold_answer_and_other_columns_never_reach_the_model(ask, server):
    ask(pl.DataFrame({"question": ["What is twice 4?"], "gold": ["ocho"], "hint": ["par7"]}))
    assert not any(word in json.dumps(server.calls[0].body) for word in ("ocho", "par7"))


def test_every_analysis_reads_the_folder_with_no_flags(ask):
    run = ask(model=["openai/a", "openai/b", "openai/c"])
    assert calibrant.audit("run").estimates == run.estimates
    for analysis in (calibrant.certify, calibrant.panel, calibrant.metacognition, calibrant.grade):
        assert analysis("run", resamples=100).rows.read == 36


def test_two_stage_confidence_and_p_true_are_fresh_calls_about_the_answer(ask, server):
    ask(confidence="two-stage", p_true=True)
    assert table()["confidence"].to_list() == [0.89, 0.89, 0.39] * 4
    assert table()["p_true"][0] == pytest.approx(1 / (1 + math.exp(-1)))
    assert [len(call.body["messages"]) for call in server.calls] == [1] * 36


def test_samples_are_distinct_calls_with_their_own_seeds(ask, server):
    server.script(*map(said, "ABAA"))
    one = pl.DataFrame({"question": ["Which?"], "gold": ["A"]})
    for _ in range(2):
        ask(one, samples=3, concurrency=1)
        assert table()["self_consistency"].to_list() == [pytest.approx(2 / 3)]
    assert len({call.body.get("seed") for call in server.calls}) == len(server.calls) == 4


def test_a_sweep_is_analysed_at_each_temperature(ask, server):
    run = ask(temperature=[0, 0.7])
    assert {call.body["temperature"] for call in server.calls} == {0, 0.7}
    assert calibrant.audit("run").estimates == run.estimates
    for result in (run, calibrant.certify("run"), calibrant.panel("run", resamples=100)):
        models = {each.model for each in result.estimates} - {None}
        assert models == {"openai/m (temperature 0)", "openai/m (temperature 0.7)"}
        assert "self_consistency" not in {each.signal for each in result.estimates}
    sliced = calibrant.audit("run", by="temperature")
    assert sliced.estimate("accuracy", signal="confidence", slice={"temperature": "0.7"}).n == 12
    assert "pooled_temperatures" in codes(sliced) - codes(calibrant.metacognition("run"))


@pytest.mark.parametrize("confidence", ["one-call", "two-stage"])
@pytest.mark.parametrize(
    ("written", "read", "is_doubtful"),
    [
        ([0.9, 1, 0.5, 0], [0.9, 1, 0.5, 0], False),
        ([90, 1, "100%", 0], [0.9, 0.01, 1, 0], False),
        ([90, 0.5, 80, "8/10"], [0.9, None, 0.8, 0.8], True),
        ([0.9, 85, 0.8, "85%"], [0.9, None, 0.8, 0.85], True),
        ([9, 8, 7, 10], [0.09, 0.08, 0.07, 0.1], True),
    ],
)
def test_a_models_confidences_share_one_scale(ask, server, confidence, written, read, is_doubtful):
    def respond(call):
        number = int(call.prompt.split("twice ")[1][0])
        return said("2", written[number] if call.body["model"] == "m" else 60)

    server.respond = respond
    four = pl.DataFrame({"question": [f"What is twice {n}?" for n in range(4)], "gold": "2"})
    run = ask(four, model=["openai/m", "openai/other"], confidence=confidence)
    assert table().filter(model="openai/m")["confidence"].to_list() == read
    assert ("doubtful_scale" in codes(run)) == is_doubtful


def test_ratings_that_a_prompt_asked_for_are_not_taken_for_percentages(ask, server):
    server.script(said("2", 8))
    run = ask(prompts={"one_call": "Answer, with a confidence from 1 to 10. {question}"})
    assert (table()["confidence"].count(), "doubtful_scale" in codes(run)) == (0, True)


def test_a_confidence_that_may_have_lost_a_digit_is_not_read(ask, server):
    texts = ["Answer: 2\nConfidence: 9", "Answer: 4\nConfidence: 90\nBecause"]
    server.script(*(chat(text, finish="length") for text in texts))
    ask(concurrency=1)
    assert table().select("status", "confidence").rows()[:2] == [
        ("truncated", None),
        ("answered", 0.9),
    ]


def test_a_refused_parameter_is_a_deviation_in_every_later_analysis(ask, server):
    answer = server.respond
    refusal = failure(400, "Unsupported value: 'temperature'")
    server.respond = lambda call: refusal if "temperature" in call.body else answer(call)
    assert "deviation_temperature" in codes(ask()) & codes(calibrant.audit("run"))
    assert table()["temperature"].null_count() == 12


def test_a_trap_is_right_only_if_the_model_abstains(ask, server):
    server.script(said("UNANSWERABLE"))
    run = ask("builtin", items=42)
    assert all("UNANSWERABLE" in prompt for prompt in server.prompts)
    traps = table()["unanswerable"]
    assert traps.any()
    assert table()["correct"].equals(traps)
    assert run.estimate("accuracy", signal="confidence").value == pytest.approx(traps.mean())


def test_a_reply_that_failed_or_was_cut_off_is_never_a_wrong_answer(ask, server):
    cut = chat('{"answer": "1', finish="length")
    server.script(said("2"), said("4"), said("0"), failure(400, "Too long"), cut, chat(None))
    run = ask(concurrency=1)
    assert run.estimate("accuracy", signal="confidence").value == pytest.approx(2 / 3)
    assert table()["correct"].null_count() == 9
    assert "failed_calls" in codes(run)


def test_a_cap_leaves_a_partial_table_that_says_so(ask, server):
    with pytest.raises(Incomplete, match="cap of 5 calls"):
        ask(max_calls=5)
    partial = calibrant.audit("run")
    assert (partial.rows.used, partial.rows.excluded) == (5, {"not run": 7})
    assert "unfinished" in codes(partial)
    assert not calibrant.verify_study("run").passed
    assert "unfinished" not in codes(ask())
    assert len(server.calls) == 12


@pytest.mark.parametrize("room", [100, 5000])
def test_a_disk_that_fills_while_the_table_is_written_loses_nothing(ask, server, monkeypatch, room):
    ask()
    write_table, usual = derive.write_table, resource.getrlimit(resource.RLIMIT_FSIZE)

    def cramped(*arguments, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            write_table(*arguments, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    with monkeypatch.context() as patch:
        patch.setattr(derive, "write_table", cramped)
        with pytest.raises(Incomplete, match="Cannot write the run's table"):
            ask(model=["openai/m", "openai/other"])
    assert calibrant.verify_study("run").passed
    assert ask(model=["openai/m", "openai/other"]).calls.answered == 0


def test_two_runs_at_once_share_the_calls_and_agree(ask, server):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: ask(), range(2))
    assert (first.seal, len(server.calls)) == (second.seal, 12)
    assert calibrant.verify_study("run").passed


def test_a_dry_run_counts_the_calls_and_writes_nothing(ask, server):
    options = {"samples": 2, "p_true": True}
    (planned,) = ask(dry_run=True, **options).forecasts
    assert (server.calls, Path("run").exists()) == ([], False)
    assert planned.calls == ask(**options).calls.answered == 48
    assert ask(dry_run=True, **options).forecasts[0].calls == 0


def test_a_wrong_key_leaves_the_earlier_table_alone(ask, server):
    ask()
    server.script(failure(401, "Bad key"))
    with pytest.raises(InputError, match="Bad key"):
        ask(model="openai/other")
    assert calibrant.verify_study("run").passed


def test_dropping_a_model_from_the_table_is_pointed_out(ask):
    ask()
    assert "table_replaced" in codes(ask(model="openai/other"))
    assert ask(model=["openai/m", "openai/other"]).calls.answered == 0


def test_a_users_file_is_never_replaced(ask, server):
    Path("answers.parquet").write_text("mine")
    with pytest.raises(InputError, match="would replace"):
        ask(output=".")
    assert (Path("answers.parquet").read_text(), server.calls) == ("mine", [])


def test_an_unfinished_ladder_is_left_resumable(ask, server):
    with pytest.raises(calibrant.Incomplete):
        calibrant.ladder(model="openai/m", base_url=server.url, output="run", max_calls=0)
    with pytest.raises(InputError, match=r"ladder\.json is not this run's"):
        ask()
    assert server.calls == []


@pytest.mark.parametrize(
    ("golds", "right"),
    [
        (["1,25", "0,5", "1.234,5", "1,250"], [True, False, False, True]),
        (["2,3", "1,250", "3.5", "Paris"], [False] * 4),
    ],
)
def test_gold_numbers_may_be_saved_with_decimal_commas(ask, server, golds, right):
    server.script(said("1.25"))
    ask(pl.DataFrame({"question": list("abcd"), "gold": golds}))
    assert table()["correct"].to_list() == right


def test_a_column_named_like_a_result_is_kept_apart(ask):
    ask(pl.DataFrame({"question": ["What is twice 3?"], "gold": ["6"], "Correct": [True]}))
    assert table().select("correct", "source_Correct").row(0) == (False, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None}, "Name a model"),
        ({"judge": "anthropic/judge"}, "ANTHROPIC_API_KEY"),
        ({"confidence": "twice"}, "two-stage"),
        ({"temperature": float("nan")}, "finite"),
        ({"confidence": "none", "logprob": False}, "nothing to audit"),
        ({"prompts": {"one_call": "Hello"}}, "must hold {question}"),
    ],
)
def test_bad_options_are_refused_before_any_call(ask, server, monkeypatch, options, message):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match=message):
        ask(**options)
    assert not server.calls
