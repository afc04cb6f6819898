import json
import math
import zipfile
from contextlib import suppress

import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import calibrant
from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.read import read_answers


def lines(*records):
    return "\n".join(map(json.dumps, records))


def codes(answers):
    return {finding.code for finding in answers.findings}


HEADER = {"status": "success", "eval": {"task": "t", "model": "m"}}


def sample(number, value="C", **fields):
    output = {"completion": f"Answer: {number}\nConfidence: 70%"}
    scores = {"match": {"value": value}}
    return {
        "id": number,
        "epoch": 1,
        "input": f"q{number}",
        "output": output,
        "scores": scores,
    } | fields


def eval_log(path, samples, header=HEADER, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": HEADER["eval"]}))
        for each in samples:
            archive.writestr(f"samples/{each['id']}_epoch_1.json", json.dumps(each))
        if header:
            archive.writestr("header.json", json.dumps(header))
    return path


def openai(custom_id, text, logprob=None, **choice):
    tokens = {"content": [{"token": text, "logprob": logprob}]} if logprob else None
    choices = [{"message": {"content": text}, "logprobs": tokens} | choice]
    body = {"id": f"r-{custom_id}", "model": "gpt", "choices": choices}
    return {"custom_id": custom_id, "response": {"status_code": 200, "body": body}, "error": None}


def anthropic(custom_id, text, stop="end_turn"):
    content = [{"type": "thinking", "thinking": "Answer: no"}, {"type": "text", "text": text}]
    message = {"model": "claude", "content": content, "stop_reason": stop}
    return {"custom_id": custom_id, "result": {"type": "succeeded", "message": message}}


def promptfoo(number, output, *checks, **fields):
    parts = [{"pass": passed, "assertion": {"type": kind}} for kind, passed in checks]
    return {
        "testIdx": number,
        "provider": {"id": "p"},
        "prompt": {"label": "{{question}}"},
        "vars": {"question": f"q{number}"},
        "response": {"output": output},
        "success": all(passed for _, passed in checks),
        "gradingResult": {"componentResults": parts},
    } | fields


def lm_eval(number, filter_, score):
    replies = {"resps": [["It is 4."]], "filtered_resps": ["4"], "metrics": ["exact_match"]}
    return {"doc_id": number, "filter": filter_, "exact_match": score, **replies}


@pytest.mark.parametrize(
    ("name", "rows", "accuracy", "differs"),
    [
        ("inspect/2025-02-11*", 10, 0.8, False),
        ("inspect/2025-05-12*", 3, 2 / 3, False),
        ("inspect/data_arc*", 5, 1, False),
        ("inspect/inspect-0.3*", 6, 2 / 3, False),
        ("inspect/log_streaming*", 4, 0.75, False),
        ("inspect/mmlu*", 1, 0, False),
        ("lm-eval/samples_arc*", 2, 0.5, False),
        ("lm-eval/samples_gsm8k*T13-31*", 3, 1 / 3, True),
        ("lm-eval/results*T13-42*", 3, 2 / 3, True),
        ("lm-eval/samples_math*", 10, 0, True),
        ("openai-batch/batch_output*", 3, None, False),
        ("openai-batch/state*", 4, None, False),
        ("uqlm/blackbox*", 5, None, False),
        ("uqlm/ensemble*", 15, None, False),
        ("uqlm/whitebox*", 5, None, False),
    ],
)
def test_published_logs(reference_data, name, rows, accuracy, differs):
    answers = read_answers(next((reference_data / "logs").glob(name)))
    assert (answers.frame.height, answers.frame["correct"].mean()) == (rows, accuracy)
    assert ("row_count_differs" in codes(answers)) == differs
    assert differs or "accuracy_differs" not in codes(answers)
    assert ("no_labels" in codes(answers)) == (accuracy is None)
    assert ("no_signal" in codes(answers)) == (not answers.signals)


def test_published_logs_as_one_folder(reference_data):
    answers = read_answers(reference_data / "logs")
    assert answers.frame.height == 79
    assert all(finding.text[0].isupper() for finding in answers.findings)


def test_a_log_that_disagrees_with_its_own_totals_says_so(tmp_path):
    score = {"name": "match", "scorer": "match", "metrics": {"accuracy": {"value": 0.9}}}
    header = HEADER | {"results": {"total_samples": 3, "scores": [score]}}
    answers = read_answers(eval_log(tmp_path / "a.eval", [sample(1), sample(2, "I")], header))
    assert codes(answers) == {"row_count_differs", "accuracy_differs"}


def test_an_unfinished_log_gives_what_it_has(tmp_path):
    failed = sample(2, "I", error={"message": "429"}, output={})
    answers = read_answers(eval_log(tmp_path / "a.eval", [sample(1), failed], header=None))
    assert answers.frame["correct", "status"].rows() == [
        (True, "answered"),
        (None, "provider error"),
    ]
    assert "unfinished_run" in codes(answers)


def test_a_score_named_confidence_is_the_signal_and_a_rating_is_no_label(tmp_path, refusal):
    scores = {"confidence": {"value": 0.25}, "stars": {"value": 4}, "f1": {"value": 1}}
    log = eval_log(tmp_path / "a.eval", [sample(1, scores=scores, metadata={"correct": False})])
    assert read_answers(log).frame["correct", "signal:confidence"].rows() == [(True, 0.25)]
    assert "not a score from 0 to 1" in refusal(log, columns={"correct": "stars"})


def test_damage_is_placed(tmp_path, save, refusal):
    whole = eval_log(tmp_path / "a.eval", [sample(1), sample(2)], method=zipfile.ZIP_STORED)
    content = whole.read_bytes()
    cut = refusal(save(content[: content.index(b"q2")], "cut.eval"))
    assert "cut short" in cut
    assert "samples/2_epoch_1.json" in cut
    assert "samples/2_epoch_1.json is damaged" in refusal(
        save(content.replace(b"q2", b"q3"), "b.eval")
    )
    assert "line 2" in refusal(save(lines(openai("a", "x"), openai("b", "y"))[:-9], "a.jsonl"))
    assert "line 2" in refusal(save(lines(openai("a", "x"), {"custom_id": "b"}), "a.jsonl"))
    assert "line 2" in refusal(save(lines(openai("a", "x"), openai("a", "x")), "a.jsonl"))


def test_an_archive_cannot_expand_past_its_limit_or_its_word(tmp_path, save, refusal, monkeypatch):
    path = tmp_path / "a.eval"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", zstandard.compress(b" " * 50_000_000))
        archive.filelist[0].compress_type = 93
    assert "header.json is damaged" in refusal(path)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 100)
    assert "limit of 100 bytes unpacked" in refusal(eval_log(path, [sample(1)]))


def paths(value, trail=()):
    yield trail
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*trail, key))


@pytest.mark.parametrize(
    "record",
    [
        HEADER | {"samples": [sample(1), sample(2)]},
        [openai("a", "x", -1), openai("b", "y")],
        [anthropic("a", "x"), anthropic("b", "y")],
        [promptfoo(0, "x", ("equals", True)), promptfoo(1, "y")],
        [lm_eval(0, "none", 1), lm_eval(1, "none", 0)],
        {"data": {"responses": ["a"], "sampled_responses": [["a"]]}, "metadata": {}},
    ],
)
@given(data=st.data())
def test_a_misshapen_log_is_read_or_refused(tmp_path_factory, record, data):
    record = parent = json.loads(json.dumps(record))
    *trail, last = data.draw(st.sampled_from(list(paths(record))[1:]))
    for step in trail:
        parent = parent[step]
    parent[last] = data.draw(st.sampled_from([None, 3, "x", [], {}, [1], {"a": 1}]))
    path = tmp_path_factory.getbasetemp() / "misshapen.json"
    path.write_text(json.dumps(record))
    with suppress(InputError):
        assert read_answers(path).frame.height > 0


def test_filters_are_never_counted_together(save):
    rows = [("strict", 0, 1), ("strict", 1, 0), ("flexible", 0, 1), ("flexible", 1, 1)]
    log = save(lines(*(lm_eval(n, f, score) for f, n, score in rows)), "samples.jsonl")
    assert read_answers(log).frame["correct"].to_list() == [True, False]
    for name in ("flexible", "exact_match,flexible"):
        assert read_answers(log, columns={"correct": name}).frame["correct"].to_list() == [True] * 2
    apart = read_answers(log, by=["filter"]).frame
    assert sorted(apart["model"].value_counts().rows()) == [
        ("samples (flexible)", 2),
        ("samples (strict)", 2),
    ]
    assert max(each.n for each in calibrant.audit(log, by="filter", resamples=100).estimates) == 2


def test_logs_without_their_prompts_are_read(save):
    row = {"doc_id": 0, "filtered_resps": [["-2", "False"], ["-3", "False"]], "acc": 1}
    read = read_answers(save(lines(row), "a.jsonl")).frame
    assert read["signal:choice_probability"][0] == pytest.approx(1 / (1 + math.exp(-1)))
    result = promptfoo(0, "a", ("equals", True))
    del result["prompt"]
    assert read_answers(save(lines(result), "b.jsonl")).frame["correct"].to_list() == [True]


def test_choice_probability_uses_the_metrics_own_normalisation(save):
    row = {
        "doc_id": 0,
        "arguments": [["q", " no"], ["q", " certainly"]],
        "filtered_resps": [["-2", "False"], ["-4.5", "False"]],
        "acc": 0,
        "acc_norm": 1,
    }
    for metric, answer, gap in [("acc", "no", 2.5), ("acc_norm", "certainly", 0.5)]:
        rows = read_answers(
            save(lines(row), "a.jsonl"), columns={"correct": metric}, texts=["answer"]
        ).frame
        assert rows["answer"][0] == answer
        assert rows["signal:choice_probability"][0] == pytest.approx(1 / (1 + math.exp(-gap)))


@pytest.mark.parametrize(("score", "gold"), [(1, "2"), (0, "1")])
def test_a_target_that_could_be_a_position_or_a_choice(save, score, gold):
    scored = {"arguments": [["q", " 1"], ["q", " 2"]], "filtered_resps": [["-3"], ["-1"]]}
    path = save(lines({"doc_id": 0, "target": "1", "acc": score, **scored}), "a.jsonl")
    assert read_answers(path, texts=["gold"]).frame["gold"].to_list() == [[gold]]


def test_the_gold_answers_own_likelihood_is_no_signal(save):
    row = {"doc_id": 0, "resps": [[["-1", "True"]]], "filtered_resps": [["-1", "True"]], "acc": 1}
    assert not read_answers(save(lines(row), "a.jsonl")).signals


@pytest.mark.parametrize("header", ["custom_id,gold,topic", "id,answer,topic"])
def test_batches_take_gold_answers_by_id(save, tmp_path, header):
    save(lines(openai("b", "Lyon", -0.7), openai("a", "Lima\nConfidence: 90")), "openai/out.jsonl")
    save(f"{header}\na,Lima,x\nb,Paris | City of Light,y\nc,Rome,y\n", "openai/gold.csv")
    save(lines({"custom_id": "c", "response": None, "error": {"code": "x"}}), "openai/z.jsonl")
    rows = read_answers(tmp_path / "openai", by=["topic"]).frame
    assert rows["model", "correct", "signal:logprob", "signal:confidence", "by:topic"].rows() == [
        ("gpt", False, -0.7, None, "y"),
        ("gpt", True, None, 0.9, "x"),
        ("gpt", None, None, None, "y"),
    ]


def test_anthropic_results_say_what_became_of_each_request(save):
    results = lines(
        anthropic("1", "Answer: yes\nConfidence: 80%"),
        anthropic("2", "Let me", "max_tokens"),
        {"custom_id": "3", "result": {"type": "expired"}},
        anthropic("4", "I don't know."),
    )
    gold = save("id,gold\n1,yes\n2,yes\n3,yes\n4,yes\n")
    assert read_answers([gold, save(results, "a.jsonl")]).frame["correct", "status"].rows() == [
        (True, "answered"),
        (None, "truncated"),
        (None, "provider error"),
        (False, "refusal"),
    ]


def test_prose_lends_no_score_to_a_tool_call(save):
    call = openai("a", "Checking.", -0.1, message={"content": "Checking.", "tool_calls": [{}]})
    rows = read_answers(save(lines(call, openai("b", "4", -0.5)), "a.jsonl")).frame
    assert rows["signal:logprob"].to_list() == [None, -0.5]


def test_a_key_that_cannot_be_joined_says_why(save, refusal):
    first, second = (
        save(lines(openai("a", "x")), "a.jsonl"),
        save(lines(anthropic("a", "y")), "b.jsonl"),
    )
    assert "key_unmatched" in codes(read_answers([first, save("id,gold\nb,x\n")]))
    assert "row 3 gives 'a' a second" in refusal([first, save("id,gold\na,x\na,y\n")])
    assert "one label to several" in refusal([first, second, save("id,correct\na,1\n")])
    labels = save("id,model,correct\na,claude,0\na,gpt,1\n")
    assert read_answers([first, second, labels]).frame["correct"].to_list() == [True, False]


def test_promptfoo_success_is_not_correctness(save):
    results = [
        promptfoo(0, "a", ("equals", True), ("latency", False)),
        promptfoo(1, "b", ("equals", False), ("latency", True), error="no", failureReason=1),
        promptfoo(2, None, error="429", failureReason=2, success=False),
        promptfoo(3, "a", ("equals", True), vars={"question": "q0"}),
    ]
    stats = {"successes": 1, "failures": 2, "errors": 1}
    log = {"results": {"version": 3, "results": results, "stats": stats}}
    answers = read_answers(save(json.dumps(log), "a.json"))
    assert answers.frame["item", "correct"].rows() == [(0, True), (1, False), (2, None), (0, True)]
    assert codes(answers) == {"accuracy_differs", "no_signal"}


def test_uqlm_exact_match_is_a_signal_and_its_labels_join_by_prompt(save):
    data = {
        "prompts": ["p", "q"],
        "responses": ["8", "Unable to get response"],
        "sampled_responses": [["8", "9", "Unable to get response"], ["1"] * 3],
        "exact_match": [1 / 3, 0.0],
    }
    gold = save("prompt,gold\nq,1\np,8\n", "gold.csv")
    frame = (
        "prompt,response,sampled_responses,exact_match\np,8,\"['8', '9']\",0.333333333333333333\n"
    )
    frame += "q,Unable to get response,\"['1']\",0\n"
    for log in (save(json.dumps({"data": data, "metadata": {}}), "a.json"), save(frame)):
        rows = read_answers([log, gold]).frame
        assert rows["correct", "signal:exact_match"].rows() == [(True, 1 / 3), (None, None)]
        assert rows["signal:self_consistency"][0] == 0.5


def test_folders(save, tmp_path, refusal):
    save('{"seed": 1}', "run/settings.json")
    assert "no log or table" in refusal(tmp_path)
    save("confidence,correct\n.5,1\n", "run/a.csv")
    save("not a table", "run/notes.md")
    answers = read_answers(tmp_path)
    assert (answers.frame.height, codes(answers)) == (1, {"files_passed_over"})
    pl.DataFrame({"confidence": [0.1, 0.2], "correct": True}).write_parquet(
        tmp_path / "run/answers.parquet"
    )
    save("{}", "run/ask.json")
    for folder in (tmp_path, tmp_path / "run"):
        assert read_answers(folder).frame["signal:confidence"].to_list() == [0.1, 0.2]
