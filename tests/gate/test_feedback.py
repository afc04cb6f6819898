import json
import re

import pytest
from fake_server import chat, failure
from gate_rig import IDENTITY
from statsmodels.stats.contingency_tables import mcnemar
from typer.testing import CliRunner

import calibrant
from calibrant.analysis.feedback import paired_difference
from calibrant.batteries.sql_tasks import TASKS, execute
from calibrant.cli import app
from calibrant.surrogate.evidence import CallToken, Evidence

QUERIES = {task.question: task.query for task in TASKS}
SLIPS = {task.question for task in TASKS[::2]}
WRONG = "SELECT 'wrong'"


class Knowing:
    """A surrogate that doubts exactly the wrong query."""

    name, identity, batch_size = "knowing", IDENTITY, 1

    def complete_batch(self, steps):
        logprob = -200.0 if steps[0].calls[0].arguments["query"] == WRONG else -0.1
        tokens = [CallToken(0, 10_000, logprob, logprob, "", logprob)]
        fields = {"verdict": 0.0, "choices": [0.0], "endings": [0.0]}
        return [Evidence(tokens=tokens, **fields, messages_cut=0, input_tokens=1)]


@pytest.fixture(autouse=True)
def _knowing(monkeypatch):
    monkeypatch.setattr("calibrant.workflows.feedback.open_surrogate", lambda *_, **__: Knowing())


def running(query):
    function = {"name": "run_sql", "arguments": json.dumps({"query": query})}
    return {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]}


def trusting(messages, tools):
    """Slips on half the tasks. On a low score it switches: to the right query, or away from it."""
    question = messages[1]["content"]
    first, second = (WRONG, QUERIES[question])[:: 1 if question in SLIPS else -1]
    if len(messages) == 2:
        return running(first)
    score = re.search(r"scored this call (\d\.\d+)", messages[3]["content"])
    return running(second) if len(messages) == 4 and score and float(score[1]) < 0.2 else "Done."


def accuracy(result, arm, **more):
    return result.estimate("accuracy", slice={"arm": arm}, **more)


def test_an_agent_that_heeds_the_score_gains_only_from_the_true_one(tmp_path):
    result = calibrant.feedback(trusting, output=tmp_path, quiet=True)
    assert (accuracy(result, "no_score").value, accuracy(result, "true_score").value) == (0.5, 1)
    assert 0.25 < accuracy(result, "random_score").value < 0.75
    assert accuracy(result, "true_score", versus="arm=random_score").low > 0
    assert result.estimate("auroc", variant="first_query").value == 1
    assert result.findings[0].code == "feedback_helps"
    assert "True score − no score" in result._repr_html_()


def test_an_agent_that_retries_on_any_note_is_not_credited_to_the_score(tmp_path):
    def nudged(messages, tools):
        is_noted = "Calibrant" in messages[-1]["content"]
        return running(QUERIES[messages[1]["content"]] if is_noted else WRONG)

    result = calibrant.feedback(nudged, output=tmp_path, tasks=12, turns=2, quiet=True)
    assert result.findings[0].code == "note_helps"


def test_the_command_reports_a_null_result_drops_a_failed_task_and_resumes(server, tmp_path):
    def respond(call):
        messages = call.body["messages"]
        if messages[1]["content"] == TASKS[0].question and "Calibrant" in messages[-1]["content"]:
            return failure(400)
        return chat(None, **running(QUERIES[messages[1]["content"]]) | {"role": "assistant"})

    server.respond = respond
    arguments = ["feedback", "--model", "openai/fake", "--base-url", server.url, "--tasks", "6"]
    arguments += ["--turns", "2", "-o", str(tmp_path), "--json", "--quiet"]
    first = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert first["rows"] == {"read": 6, "used": 5, "excluded": {"the agent gave no reply": 1}}
    assert first["findings"][0]["code"] == "no_effect_shown"
    assert sum(len(call.body["messages"]) == 2 for call in server.calls) == 6
    server.calls.clear()
    assert json.loads(CliRunner().invoke(app, arguments).stdout) == first
    assert {call.body["messages"][1]["content"] for call in server.calls} == {TASKS[0].question}


@pytest.mark.parametrize(("gained", "lost", "same"), [(8, 1, 27), (0, 0, 36), (3, 12, 0)])
def test_the_paired_test_agrees_with_statsmodels(gained, lost, same):
    pairs = [(True, False)] * gained + [(False, True)] * lost + [(True, True)] * same
    found, p = paired_difference(*zip(*pairs, strict=True))
    assert p == pytest.approx(mcnemar([[same, gained], [lost, 0]], exact=True).pvalue)
    assert found.low < found.value == (gained - lost) / len(pairs) < found.high


def test_grading_is_by_the_rows():
    assert all(execute(task.query).rows for task in TASKS)
    (task,) = (each for each in TASKS if each.question.startswith("List each status"))
    swapped = "select count(id) * 1.0, status from orders group by status order by 1"
    assert task.is_solved_by(execute(swapped))
    assert not task.is_solved_by(execute(f"{swapped} limit 2"))


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE orders",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "SELECT random()",
        "SELECT zeroblob(1e9)",
        "SELECT 1; SELECT 2",
        "SELECT '\ud800\0'",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n",
    ],
    ids=ascii,
)
def test_a_query_can_only_read_and_must_end(query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(query).text.startswith("Error")
    assert not list(tmp_path.iterdir())
