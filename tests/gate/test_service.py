import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest
from fake_server import chat
from gate_rig import (
    AS_REVIEWER,
    BAD,
    GOOD,
    MESSAGES,
    PATIENCE,
    REVIEWER,
    TOOLS,
    call,
    policy,
    row,
    serving,
)
from prometheus_client.parser import text_string_to_metric_families

import calibrant

TOKEN = "agent-token-0123456789"
AS_AGENT = {"authorization": f"Bearer {TOKEN}"}


def test_a_decision_its_review_and_its_metrics(open_gate, http):
    with serving(open_gate(policy())) as url:
        good = http.post(f"{url}/v1/decisions", json=row(GOOD, id=7, correct=False)).json()
        bad = http.post(f"{url}/v1/decisions", json=row(BAD, actor="\u202e")).json()
        assert (good["decision"], good["probability"]) == ("accept", 0.95)
        assert (bad["decision"], bad["suspect_argument"]) == ("escalate", "pay.amount")
        statuses = [
            http.post(f"{url}/v1/reviews/{name}", json={"review": said}, headers=AS_REVIEWER)
            for name, said in [(bad["id"], "approved"), (bad["id"], "rejected"), ("x", "approved")]
        ]
        assert [each.status_code for each in statuses] == [200, 409, 404]
        assert http.get(f"{url}/v1/decisions/{bad['id']}").json() == bad | {"review": "approved"}
        families = text_string_to_metric_families(http.get(f"{url}/metrics").text)
        found = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
        assert found["calibrant_decisions_total", "escalate"] == 1
        assert "POST /v1/decisions" in http.get(f"{url}/docs").text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[" * 100_000, 400),
        (b'{"calls": [], "calls": []}', 400),
        (json.dumps(row(GOOD, calls=[])).encode(), 422),
        (json.dumps(row(GOOD, messages="Pay.")).encode(), 422),
        (json.dumps(row("\ud800", actor="\ud800", item="\ud800")).encode(), 200),
        (
            json.dumps(row(float("nan"), calls=[{"name": "pay", "input": {"a": 1e999}}])).encode(),
            200,
        ),
    ],
)
def test_odd_bodies(proxy, http, body, status):
    got = http.post(f"{proxy}/v1/decisions", content=body)
    assert (got.status_code, got.json().get("decision", "escalate")) == (status, "escalate")
    assert http.get(f"{proxy}/v1/reviews", headers=AS_REVIEWER).status_code == 200


def test_limits_are_refused_while_the_surrogate_is_busy(open_gate, scripted, upstream, http):
    gate, release = open_gate(policy()), threading.Event()
    scripted.before = lambda step: release.wait(PATIENCE)
    with (
        serving(gate, upstream.url, max_queue=2, max_body=2000) as url,
        ThreadPoolExecutor() as pool,
    ):
        asking = [pool.submit(http.post, f"{url}/v1/decisions", json=row(GOOD)) for _ in range(3)]
        refused, before = next(as_completed(asking)).result(), len(upstream.calls)
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert http.post(f"{url}/v1/chat/completions", json=row(GOOD)).status_code == 429
        for content in (b" " * 2001, iter([b" " * 1500] * 2)):
            assert http.post(f"{url}/v1/chat/completions", content=content).status_code == 413
        assert (http.get(f"{url}/healthz").status_code, len(upstream.calls)) == (200, before)
        release.set()
        assert sorted(each.result().status_code for each in asking) == [200, 200, 429]


def test_the_queues_limit_holds_for_replies_that_arrive_together(
    open_gate, scripted, upstream, http
):
    gate, release, together = open_gate(policy()), threading.Event(), asyncio.Barrier(3)
    scripted.before = lambda step: release.wait(PATIENCE)

    async def respond(_):
        await together.wait()
        return chat(None, tool_calls=[call(GOOD)])

    upstream.respond = respond
    with serving(gate, upstream.url, max_queue=2) as url, ThreadPoolExecutor() as pool:
        address = f"{url}/v1/chat/completions"
        asking = [pool.submit(http.post, address, json=row(GOOD)) for _ in range(3)]
        assert next(as_completed(asking)).result().status_code == 429
        release.set()
        assert sorted(each.result().status_code for each in asking) == [200, 200, 429]


@pytest.mark.parametrize("token", [None, TOKEN])
def test_only_the_reviewer_reads_the_queue_or_approves(open_gate, http, token):
    gate = open_gate(policy())
    held = gate.decide(MESSAGES, TOOLS, [call(BAD)])
    with serving(gate, token=token) as url:
        for headers, status in [
            ({}, 401),
            (AS_AGENT, 401),
            ({"x-calibrant-token": TOKEN}, 401),
            (AS_REVIEWER | {"origin": "https://other.example"}, 403),
            (AS_REVIEWER | {"origin": "null"}, 403),
        ]:
            address = f"{url}/v1/reviews/{held.id}"
            got = [http.get(each, headers=headers) for each in (f"{url}/v1/reviews", address)]
            got.append(http.post(address, json={"review": "approved"}, headers=headers))
            assert {each.status_code for each in got} == {status}
    assert gate.wait(held, 0) is None


def test_a_name_that_is_not_localhost_needs_a_token(proxy, http):
    headers = {"host": "other.example", "origin": "http://other.example"}
    assert http.post(f"{proxy}/v1/decisions", json=row(GOOD), headers=headers).status_code == 403


def test_the_gates_token_stays_here_and_no_key_is_kept(
    open_gate, upstream, http, tmp_path, capfd, caplog
):
    upstream.script(chat(None, tool_calls=[call(BAD)]))
    own = {"x-calibrant-token": TOKEN, "authorization": "Bearer sk-own"}
    with serving(open_gate(policy()), upstream.url, token=TOKEN, key="sk-kept") as url:
        address = f"{url}/v1/chat/completions?key=sk-query"
        for headers in ({}, {"authorization": "Bearer sk-own"}, AS_REVIEWER):
            assert http.post(address, json=row(GOOD), headers=headers).status_code == 401
        for headers, sent in ((AS_AGENT, "Bearer sk-kept"), (own, "Bearer sk-own")):
            assert http.post(address, json=row(GOOD), headers=headers).status_code == 200
            assert upstream.calls[-1].headers["authorization"] == sent
            assert TOKEN not in str(upstream.calls[-1].headers)
    kept = b"".join(path.read_bytes() for path in tmp_path.iterdir()).decode("latin-1")
    kept += "".join(capfd.readouterr()) + caplog.text
    assert "Pay 90." in kept
    assert not [key for key in (TOKEN, REVIEWER, "sk-own", "sk-kept", "sk-query") if key in kept]


@pytest.mark.parametrize(
    ("options", "variables", "said"),
    [
        ({"host": "0.0.0.0"}, {}, "needs a token"),
        ({"host": ""}, {}, "needs a token"),
        ({}, {"CALIBRANT_GATE_TOKEN": "short"}, "at least 16"),
        ({}, {"CALIBRANT_GATE_TOKEN": TOKEN, "CALIBRANT_REVIEW_TOKEN": TOKEN}, "of its own"),
        ({"upstream": "http://me:secret@127.0.0.1/v1"}, {}, "cannot hold a password"),
        ({"upstream": "127.0.0.1/v1"}, {}, "base URL"),
        ({"feedback": True}, {}, "needs --upstream"),
    ],
)
def test_refused_before_anything_loads(monkeypatch, options, variables, said):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(calibrant.InputError, match=said):
        calibrant.serve(surrogate="none", **options)


def test_a_port_in_use_is_named(proxy):
    with pytest.raises(calibrant.InputError, match="Cannot listen"):
        calibrant.serve(surrogate="none", port=int(proxy.rpartition(":")[2]))


def test_schemathesis_finds_nothing(open_gate, tmp_path):
    config = tmp_path / "schemathesis.toml"
    tokens = f'[auth.openapi.agent]\nbearer = "{TOKEN}"\n'
    config.write_text(f'{tokens}[auth.openapi.reviewer]\nbearer = "{REVIEWER}"\n')
    program = [Path(sys.executable).with_name("schemathesis"), "--config-file", config, "run"]
    options = ["--checks", "all", "--max-examples", "5", "--seed", "0"]
    options += ["--phases", "examples,coverage,fuzzing", "--request-timeout", str(PATIENCE)]
    options += ["--suppress-health-check", "too_slow"]
    with serving(open_gate(policy()), token=TOKEN) as url:
        arguments = [*program, f"{url}/openapi.json", *options]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 7" in done.stdout
