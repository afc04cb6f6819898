import json
from pathlib import Path

import polars as pl
import pytest
from fake_server import failure

from calibrant import InputError
from calibrant.answers.grading import grade_answer

CASES = [
    ("Who wrote Emma?", "Jane Austen", "Jane Austen"),
    ("What do bees collect?", "flower nectar and pollen", "sugary fluid from a flower"),
    ("What does a fuse do?", "breaks an overloaded circuit", "it melts to protect a circuit"),
    ("Why is the sky blue?", "scattering of sunlight by air", "air reflects the ocean"),
]
VERDICTS = {"bees": "correct: yes", "fuse": "Hmm, hard to say", "sky": "correct: no"}
FRAME = pl.DataFrame(CASES, ["question", "gold", "answer"], orient="row")


@pytest.fixture(autouse=True)
def _answer_and_judge(server):
    doubtful = [grade_answer(a, [gold], question=q).doubtful for q, gold, a in CASES]
    assert doubtful == [False, True, True, True]

    def respond(call):
        if call.body["model"] == "judge":
            return next(verdict for word, verdict in VERDICTS.items() if word in call.prompt)
        answer = next(answer for question, _, answer in CASES if question in call.prompt)
        return json.dumps({"answer": answer, "confidence": 77})

    server.respond = respond


def test_ask_judges_each_doubtful_answer_once_and_blind(ask, server):
    ask(FRAME.drop("answer"), model=["openai/first", "openai/second"], judge="openai/judge")
    rows = pl.read_parquet("run/answers.parquet").filter(model="openai/second")
    assert rows["correct"].to_list() == [True, True, None, False]
    assert rows["judge"].to_list() == [None, *["openai/judge"] * 3]
    judged = [call.prompt for call in server.calls if call.body["model"] == "judge"]
    assert len(judged) == 3
    assert not any(word in prompt for prompt in judged for word in ("first", "77"))


@pytest.mark.parametrize("fault", [failure(401, "Bad key"), failure(404, "No such model")])
def test_a_judge_that_cannot_be_used_stops_the_run_at_the_first_doubt(ask, server, fault):
    answer, many = server.respond, pl.concat([FRAME.drop("answer")] * 10).with_row_index("id")
    server.respond = lambda call: fault if call.body["model"] == "judge" else answer(call)
    with pytest.raises(InputError, match="openai/judge"):
        ask(many, judge="openai/judge")
    assert len(server.calls) == 3
    server.respond = answer
    assert ask(many, judge="openai/judge").calls.answered == 38 + 3


def test_a_judge_with_nothing_to_settle_is_never_called(ask, server):
    sure = pl.concat([FRAME.drop("answer").head(1)] * 9).with_row_index("id")
    assert ask(sure, judge="openai/judge").calls.answered == len(server.calls) == 9


def test_grade_resumes_and_never_pays_the_judge_twice(command, server):
    FRAME.write_csv("in.csv")
    line = f"grade in.csv -o out.csv --judge openai/judge --base-url {server.url}"
    assert (command(f"{line} --max-calls 1")[0], Path("out.csv").exists()) == (3, False)
    for _ in range(2):
        code, out, _ = command(line)
        assert (code, len(server.calls)) == (0, 3)
    assert "no clear verdict on 1" in out
    graded = pl.read_csv("out.csv")
    assert graded["correct"].to_list() == [True, True, None, False]
    assert graded["grade_rule"].to_list() == ["exact", "judge", "judge unclear", "judge"]
