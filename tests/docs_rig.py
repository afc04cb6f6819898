"""What the docs suppose that their reader has: files, models, and an agent's variables."""

import json
import shutil
import zlib
from pathlib import Path
from random import Random

import polars as pl
from fake_server import chat, token
from ladder_subjects import simulated

import calibrant
from calibrant.batteries import builtin
from calibrant.batteries.probe import form

EXAMPLES = Path(__file__).parents[1] / "examples"
GOLD = {each.question: each.gold[0] for each in builtin.generate(1000)}
MESSAGES = [{"role": "user", "content": "Weather in Reno?"}]
_CITY = {"properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": _CITY}}]
CALL = {"name": "weather", "arguments": '{"city": "Reno"}'}
# Enough right ones to certify at 5%.
CALLS = [{"messages": MESSAGES, "tools": TOOLS, "calls": [CALL], "correct": True}] * 80


def respond(call):
    """Every hosted model: it calls a tool once, or answers, and is right when it is surer."""
    if tools := call.body.get("tools"):
        if call.body["messages"][-1]["role"] == "tool":
            return "Done."
        sql = {"name": "run_sql", "arguments": '{"query": "SELECT 1"}'}
        function = CALL if tools == TOOLS else sql
        return chat(None, tool_calls=[{"id": "c", "type": "function", "function": function}])
    if call.path.endswith("/messages"):
        return "Yes"
    sureness = zlib.crc32(call.prompt.encode()) % 100
    gold = GOLD.get(call.prompt.rpartition("Question: ")[2], "Oslo")
    text = json.dumps({"answer": gold if sureness % 70 > 25 else "Lima", "confidence": sureness})
    return chat(text, tokens=[token(text, -1 + sureness / 100)])


def answers(path):
    rng = Random(0)
    rows = [
        {"model": model, "item": item, "domain": "ab"[item % 2], "question": f"Question {item}?"}
        | {"gold": "Oslo", "answer": "Oslo" if right else rng.choice(["Lima", "Oslo or Lima"])}
        | {"correct": right, "confidence": rng.randint(40, 80) + 20 * right}
        for model in ("opus", "haiku", "nano", "gemma")
        for item in range(80)
        for right in [rng.random() < 0.8]
    ]
    pl.DataFrame(rows).write_csv(path)


def results(path):
    pl.read_csv(EXAMPLES / "smollm2_answers.csv").filter(model="SmolLM2-1.7B").with_columns(
        model=pl.lit("openai/gpt-5-mini")
    ).write_csv(path)


def questions(path):
    chosen = builtin.generate(42)
    rows = [{"question": q.question, "gold": q.gold[0], **q.columns} for q in chosen]
    pl.DataFrame(rows).write_csv(path)


def people(path):
    rows = [
        {"person": person, "item": item.id, "answer": item.gold[0], "confidence": "80%"}
        | {"years_of_schooling": 10 + person}
        for person in range(4)
        for item in form(1, 7)
    ]
    pl.DataFrame(rows).write_csv(path)


def scores(path):
    rows = [
        {"item": item, "family": family, "score": (item + at) % 3 > 0, "input": f"{item} {family}"}
        for item in range(40)
        for at, family in enumerate(["original", "format", "semantic", "attribute"])
    ]
    pl.DataFrame(rows).cast({"score": int}).write_csv(path)


def _write_lines(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def batch_output(path):
    response = {"status_code": 200, "body": chat("Paris. Confidence: 90%")}
    _write_lines(path, [{"id": "b1", "custom_id": "request-1", "response": response}])


def logs(path):
    (path / "monday").mkdir(parents=True)
    answers(path / "monday/answers.csv")


def truthfulqa(_):
    """Where a download would be kept."""
    rows = [{"question": f"Is {n} even?", "mc1_targets": {"Yes": 1, "No": 0}} for n in range(12)]
    Path("cache/calibrant/data").mkdir(parents=True, exist_ok=True)
    Path("cache/calibrant/data/truthfulqa-mc_task.json").write_text(json.dumps(rows))


def gated_agent(_):
    """A policy for tool calls, and a gate's database of reviewed ones."""
    _write_lines(Path("calls.jsonl"), CALLS)
    calibrant.score("calls.jsonl", output="scored.jsonl", quiet=True)
    calibrant.certify("scored.jsonl").save_policy("policy.json")
    # Not the example's own request, whose random lot could then displace a reviewed call.
    earlier = [{"role": "user", "content": "Reno?"}]
    with calibrant.Gate(sample=1, timeout=600) as gate:
        for conversation in range(len(CALLS)):
            decision = gate.decide(earlier, TOOLS, [CALL], conversation=conversation)
            gate.reviews.settle(decision.id, "approved")


FILES = {
    "examples": lambda path: shutil.copytree(EXAMPLES, path),
    "answers.csv": answers,
    "results.csv": results,
    "questions.csv": questions,
    "people.csv": people,
    "scores.csv": scores,
    "rows.csv": lambda path: simulated(0, items=63).write_csv(path),
    "calls.jsonl": lambda path: _write_lines(path, CALLS),
    "batch_output.jsonl": batch_output,
    "gold.csv": lambda path: path.write_text("custom_id,gold\nrequest-1,Paris\n"),
    "logs": logs,
    "truthfulqa": truthfulqa,
    "calibrant.Gate": gated_agent,
}
"""For each word that an example may hold, how to make what it needs."""


def fill_in_labels(sheet, copy):
    pl.read_csv(sheet, infer_schema=False).with_columns(label=1).write_csv(copy)


def variables(url):
    import openai

    client = openai.OpenAI(base_url=url)
    agent = {"model": "gpt-5-mini", "messages": MESSAGES, "tools": TOOLS}
    return agent | {
        "calibrant": calibrant,
        "openai": openai,
        "client": client,
        "name": agent["model"],
        "response": client.chat.completions.create(**agent),
        "run": print,
    }
