import asyncio
import json
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import polars as pl
from fake_server import failure

KEY = "sk-a-secret-that-must-stay-out-0123456789"


def test_kill_9_loses_only_the_calls_in_flight(server, command):
    answer, stuck = server.respond, threading.Event()

    async def respond(call):
        if call.number in (5, 6):
            if call.number == 6:
                stuck.set()
            await asyncio.sleep(60)
        return answer(call)

    server.respond = respond
    line = f"ask questions.csv --model openai/m --base-url {server.url} -o run"
    arguments = [sys.executable, "-m", "calibrant", *line.split(), "--concurrency", "2"]
    with subprocess.Popen(arguments) as process:
        was_reached = stuck.wait(60)
        process.kill()
    assert was_reached
    code, out, _ = command(f"{line} --json")
    assert (code, json.loads(out)["calls"]["reused"], len(server.calls)) == (0, 5, 14)
    assert command("study verify run")[0] == 0


def test_a_key_reaches_no_file_or_message_even_if_the_server_echoes_it(
    server, command, monkeypatch
):
    monkeypatch.setenv("CALIBRANT_API_KEY", KEY)
    echo = json.dumps({"answer": KEY, "confidence": 5})
    server.script(echo, failure(400, f"Too long for {KEY}"), echo)
    code, out, err = command(f"ask questions.csv --model openai/m --base-url {server.url} -o run")
    assert (code, server.calls[0].headers["authorization"]) == (0, f"Bearer {KEY}")
    assert KEY not in out + err + pl.read_parquet("run/answers.parquet").write_json()
    assert not any(KEY.encode() in path.read_bytes() for path in Path("run").iterdir())


def test_an_exhausted_quota_exits_3_and_the_same_command_finishes(server, command):
    answer, spent = server.respond, failure(429, code="insufficient_quota")
    server.respond = lambda call: spent if call.number == 4 else answer(call)
    line = f"ask questions.csv --model openai/m --base-url {server.url} --concurrency 1 -o run"
    code, out, err = command(line)
    assert (code, out, "same command" in err) == (3, "", True)
    assert json.loads(command("audit run --json")[1])["rows"]["used"] == 4
    assert "8 calls to make" in command(f"{line} --dry-run")[1]
    code, out, _ = command(f"{line} --csv run/figures.csv")
    assert (code, "8 calls answered, 4 reused" in out) == (0, True)


def test_an_output_cannot_replace_the_runs_own_files(server, command):
    line = f"ask questions.csv --model openai/m --base-url {server.url} -o run"
    assert (command(f"{line} --csv run/journal.sqlite")[0], server.calls) == (2, [])


def test_a_real_server_gives_every_signal(llama, command, monkeypatch):
    monkeypatch.setenv("CALIBRANT_API_KEY", llama["api_key"])
    Path("capital.csv").write_text("question,gold\nWhat is the capital of France?,Paris\n")
    line = f"ask capital.csv --model openai/smol --base-url {llama['base_url']} -o run"
    assert command(f"{line} --p-true --samples 1 --reply-tokens 40")[0] == 0
    (row,) = pl.read_parquet("run/answers.parquet").iter_rows(named=True)
    assert row["correct"]
    assert -5 < row["logprob"] < 0
    assert all(0 <= row[name] <= 1 for name in ("confidence", "p_true", "self_consistency"))


def test_a_wrong_local_name_is_found_before_a_hosted_model_is_paid(server, command, unavailable):
    if not find_spec("torch"):
        unavailable("the local extra is needed")
    line = f"ask questions.csv --model openai/m --base-url {server.url} --model hf/./gone -o run"
    code, _, err = command(line)
    assert (code, "no such folder" in err, server.calls) == (2, True, [])


def test_a_local_model_gives_every_signal(command, unavailable):
    if not find_spec("torch"):
        unavailable("the local extra is needed")
    Path("capital.csv").write_text("question,gold\nWhat is the capital of France?,Paris\n")
    line = "ask capital.csv --model hf/HuggingFaceTB/SmolLM2-135M-Instruct -o run"
    code, _, err = command(f"{line} --confidence two-stage --p-true --reply-tokens 16 --quiet")
    assert (code, err) == (0, "")
    (row,) = pl.read_parquet("run/answers.parquet").iter_rows(named=True)
    assert (row["answer"], row["correct"], row["served_by"]) == ("Paris", True, "transformers")
    assert -5 < row["logprob"] < 0 <= row["confidence"] <= 1
    assert 0 < row["p_true"] < 1
    assert command("study verify run")[0] == 0
