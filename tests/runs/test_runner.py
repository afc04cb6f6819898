import asyncio
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field

import pytest
from fake_server import HANG_UP, FakeServer, failure

from calibrant.errors import InputError
from calibrant.models.protocol import Completion, ModelUnusable, Request, RequestFailed
from calibrant.models.registry import open_model
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job, outcomes, preview
from calibrant.runs.runner import run


@pytest.fixture
def model(server):
    return open_model("openai/m", base_url=server.url)


def jobs(model, count, prompt="{}"):
    for n in range(count):
        request = Request([{"role": "user", "content": prompt.format(n)}], max_tokens=20)
        yield Job(model, f"item {n}", request)


def texts(plan, folder):
    return [e.result and Completion.from_json(e.result).text for e in outcomes(plan, folder)]


def replies(count):
    return [f"re: {n}" for n in range(count)]


def quick(**limits):
    return Limits(first_delay=0.002, **limits)


def test_repeats_are_never_merged_and_never_bought_twice(server, model, tmp_path):
    server.script("A", "B", "A")
    for _ in range(2):
        counts = run(jobs(model, 3, "same"), tmp_path, Limits(concurrency=1))
        assert texts(jobs(model, 3, "same"), tmp_path) == ["A", "B", "A"]
    assert (len(server.calls), counts.reused) == (3, 3)


def test_the_very_same_job_is_made_once(server, model, tmp_path):
    plan = [*jobs(model, 2), *jobs(model, 2)]
    assert preview(plan, tmp_path)[model.name].calls == 2
    run(plan, tmp_path)
    assert (texts(plan, tmp_path), len(server.calls)) == (replies(2) * 2, 2)


def test_a_changed_prompt_or_server_is_asked_anew(server, model, tmp_path):
    run(jobs(model, 2), tmp_path)
    assert run(jobs(model, 2, "Now {}"), tmp_path).answered == 2
    with FakeServer() as other:
        assert run(jobs(open_model("openai/m", base_url=other.url), 2), tmp_path).answered == 2


def test_resuming_does_not_depend_on_concurrency(server, model, tmp_path):
    with pytest.raises(Incomplete, match="cap of 3 calls"):
        run(jobs(model, 5), tmp_path, Limits(concurrency=2, max_calls=3))
    assert texts(jobs(model, 5), tmp_path) == [*replies(3), None, None]
    assert run(jobs(model, 5), tmp_path, Limits(concurrency=7, max_calls=2)).answered == 2
    assert run(jobs(model, 5), tmp_path, Limits(max_calls=0)).answered == 0
    assert len(server.calls) == 5


def test_a_cap_on_tokens_is_approached_and_kept(server, model, tmp_path):
    with pytest.raises(Incomplete, match="cap of 300 tokens"):
        run(jobs(model, 100), tmp_path, Limits(concurrency=32, max_tokens=300))
    assert 240 <= 15 * len(server.calls) <= 300


def test_a_dry_run_counts_what_is_left_and_writes_nothing(server, model, tmp_path):
    assert preview(jobs(model, 5), tmp_path / "new")[model.name].calls == 5
    assert not server.calls
    assert not list(tmp_path.iterdir())
    run(jobs(model, 2, "word " * 400), tmp_path)
    left = preview(jobs(model, 5, "word " * 400), tmp_path)[model.name]
    assert (left.calls, left.reused, left.most_output_tokens) == (3, 2, 60)
    assert 1200 <= left.estimated_input_tokens <= 1800


def test_a_rate_limit_is_an_error_and_only_it_is_retried(server, model, tmp_path):
    server.respond = lambda call: failure(429) if call.prompt == "3" else "answer"
    with pytest.raises(Incomplete, match="kept failing: 1"):
        run(jobs(model, 4), tmp_path, quick())
    errors = [entry.error for entry in outcomes(jobs(model, 4), tmp_path)]
    assert errors == [None, None, None, "HTTP 429: It failed."]
    server.calls.clear()
    server.script("answer")
    run(jobs(model, 4), tmp_path)
    assert server.prompts == ["3"]
    assert texts(jobs(model, 4), tmp_path) == ["answer"] * 4


def test_passing_faults_leave_no_trace(server, model, tmp_path):
    faults = [failure(500), failure(529), HANG_UP, {"choices": None}, failure(200, code=502)]

    def respond(call):
        is_first = server.prompts.count(call.prompt) == 1
        return faults[int(call.prompt) % 5] if is_first else f"re: {call.prompt}"

    server.respond = respond
    assert run(jobs(model, 40), tmp_path, quick()).retries == 40
    assert texts(jobs(model, 40), tmp_path) == replies(40)


@pytest.fixture
def _first_call_alone(monkeypatch):
    """However long a busy machine takes over it."""
    monkeypatch.setattr("calibrant.runs.throttle._FIRST_CALL_ALONE_SECONDS", 3600)


@pytest.mark.usefixtures("_first_call_alone")
def test_retry_after_holds_back_every_request(server, model, tmp_path):
    server.script(failure(429, headers={"Retry-After": "0.4"}), "ok")
    run(jobs(model, 10), tmp_path, quick())
    assert server.calls[1].at - server.calls[0].at >= 0.4


@pytest.mark.usefixtures("_first_call_alone")
def test_a_very_long_retry_after_stops_the_run(server, model, tmp_path):
    server.script(failure(429, headers={"Retry-After": "3600"}))
    with pytest.raises(Incomplete, match="3,600 s"):
        run(jobs(model, 10), tmp_path)
    assert len(server.calls) == 1


def test_concurrency_is_reached_and_not_passed(server, model, tmp_path):
    async def respond(call):
        while call.number and server.most_active < 12:
            await asyncio.sleep(0.01)
        return "ok"

    server.respond = respond
    run(jobs(model, 60), tmp_path, Limits(concurrency=12))
    assert server.most_active == 12


def test_concurrency_backs_off_to_what_the_server_takes(server, model, tmp_path):
    server.delay = 0.02
    server.respond = lambda call: failure(429) if server.active > 4 else "ok"
    counts = run(jobs(model, 200), tmp_path, Limits(concurrency=64, first_delay=0.02))
    assert counts.answered == 200
    assert counts.retries < 150


@pytest.mark.usefixtures("_first_call_alone")
@pytest.mark.parametrize("status", [401, 404])
def test_a_wrong_key_or_model_stops_at_the_first_call(server, model, tmp_path, status):
    server.script(failure(status))
    with pytest.raises(ModelUnusable):
        run(jobs(model, 10**9), tmp_path, Limits(concurrency=64))
    assert len(server.calls) == 1


def test_an_exhausted_quota_keeps_the_replies_in_flight(server, model, tmp_path):
    server.delay = 0.1
    server.script(*["paid"] * 5, failure(429, code="insufficient_quota"))
    with pytest.raises(Incomplete, match="quota"):
        run(jobs(model, 30), tmp_path)
    assert texts(jobs(model, 30), tmp_path).count("paid") == 5
    assert len(server.calls) <= 5 + Limits.concurrency
    server.script("later")
    assert run(jobs(model, 30), tmp_path).answered == 25


def test_an_outage_stops_the_run(server, model, tmp_path):
    server.script("ok", failure(500))
    with pytest.raises(Incomplete, match="in a row"):
        run(jobs(model, 10**9), tmp_path, quick(attempts=2))
    assert len(server.calls) < 60


def test_rejected_requests_never_bar_the_rest(server, model, tmp_path):
    server.respond = lambda call: failure(400) if int(call.prompt) < 20 else "ok"
    with pytest.raises(Incomplete, match="in a row"):
        run(jobs(model, 25), tmp_path, Limits(concurrency=1))
    counts = run(jobs(model, 25), tmp_path)
    assert (counts.rejected, counts.answered) == (20, 5)


def test_the_plan_is_read_only_a_little_ahead(server, model, tmp_path):
    def plan():
        for number, job in enumerate(jobs(model, 200)):
            assert number - len(server.calls) <= 16
            yield job

    assert run(plan(), tmp_path, Limits(concurrency=4)).answered == 200


def test_a_fault_in_the_plan_is_raised_as_it_is(model, tmp_path):
    def plan():
        yield from jobs(model, 50)
        raise InputError("row 51")

    with pytest.raises(InputError, match="row 51"):
        run(plan(), tmp_path)
    assert texts(jobs(model, 10), tmp_path) == replies(10)


def test_a_second_stage_reads_the_first_while_it_runs(model, tmp_path):
    def second_stage():
        for entry in outcomes(jobs(model, 40), tmp_path):
            yield Job(
                model, entry.key, Request([{"role": "user", "content": entry.result["text"]}])
            )

    run(jobs(model, 40), tmp_path)
    run(second_stage(), tmp_path)
    assert texts(second_stage(), tmp_path) == [f"re: {text}" for text in replies(40)]


def test_inside_a_running_event_loop(model, tmp_path):
    async def cell():
        return run(jobs(model, 5), tmp_path)

    assert asyncio.run(cell()).answered == 5


@pytest.mark.parametrize("is_terminal", ["0", "1"])
def test_progress_and_deviations_go_to_stderr(model, tmp_path, capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    request = Request([{"role": "user", "content": "Hi"}], logprobs=True)
    run([Job(model, str(n), request) for n in range(3)], tmp_path, total=3)
    out, err = capsys.readouterr()
    assert not out
    assert err.count("logprobs did not come back") == 1
    assert "3/3" in err
    assert "tokens 45" in err


@dataclass
class Number:
    value: int

    def to_json(self):
        return {"value": self.value}


@dataclass
class Squarer:
    name: str = "squarer"
    batch_size: int = 4
    interrupt_at: int = -1
    batches: list = field(default_factory=list)

    def complete_batch(self, requests):
        values = [request.value for request in requests]
        if self.interrupt_at in values:
            raise KeyboardInterrupt
        self.batches.append(values)
        return [RequestFailed("unlucky") if v == 7 else Number(v * v) for v in values]


def test_any_local_work_is_batched_and_resumed_beside_remote_calls(model, tmp_path):
    def plan(local):
        for n, job in enumerate(jobs(model, 10)):
            yield from (job, Job(local, "", Number(n)))

    with pytest.raises(Incomplete, match="Interrupted"):
        run(plan(Squarer(interrupt_at=5)), tmp_path)
    local = Squarer(batch_size=5)
    assert run(plan(local), tmp_path, Limits(concurrency=1)).rejected == 1
    assert local.batches == [[4, 5, 6, 7, 8], [9]]
    results = [entry.result for entry in outcomes(plan(local), tmp_path)]
    assert [result["text"] for result in results[::2]] == replies(10)
    assert results[1::2] == [None if n == 7 else {"value": n * n} for n in range(10)]


def test_a_cap_cuts_a_batch_short(tmp_path):
    local = Squarer()
    with pytest.raises(Incomplete, match="cap"):
        run((Job(local, "", Number(n)) for n in range(20)), tmp_path, Limits(max_calls=6))
    assert local.batches == [[0, 1, 2, 3], [4, 5]]


PROGRAM = """
import signal, sys
from pathlib import Path
from calibrant.models.protocol import Request
from calibrant.models.registry import open_model
from calibrant.runs import runner
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.plan import Job

signal.signal(signal.SIGINT, signal.default_int_handler)
runner._PATIENCE_SECONDS = 3600  # so that only a reply or a second Ctrl-C ends the wait
model = open_model("openai/m", base_url=sys.argv[1], api_key="a-secret-0123456789")
requests = (Request([{"role": "user", "content": str(n)}], max_tokens=20) for n in range(120))
try:
    runner.run((Job(model, f"item {n}", r) for n, r in enumerate(requests)), Path(sys.argv[2]))
except Incomplete as error:
    print(error, file=sys.stderr)
    sys.exit(3)
"""


class TestProcesses:
    @pytest.fixture
    def start(self, server, tmp_path):
        started = []

        def start():
            command = [sys.executable, "-c", PROGRAM, server.url, tmp_path]
            started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            return started[-1]

        yield start
        for process in started:
            with process:
                process.kill()

    @pytest.fixture
    def held(self, server):
        """Holds back every reply after the 30th until it is cleared."""
        held = {"yes"}

        async def respond(call):
            while call.number >= 30 and held:
                await asyncio.sleep(0.01)
            return f"re: {call.prompt}"

        server.respond = respond
        return held

    def wait_for_calls(self, server, count):
        deadline = time.monotonic() + 60
        while len(server.calls) < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def repeated_on_resuming(self, server, model, folder):
        run(jobs(model, 120), folder)
        assert texts(jobs(model, 120), folder) == replies(120)
        return sum(count - 1 for count in Counter(server.prompts).values())

    def test_kill_repeats_only_what_was_in_flight(self, server, model, tmp_path, start, held):
        process = start()
        self.wait_for_calls(server, 38)
        process.kill()
        process.wait()
        held.clear()
        assert not any(b"a-secret" in path.read_bytes() for path in tmp_path.iterdir())
        assert self.repeated_on_resuming(server, model, tmp_path) == 8

    @pytest.mark.parametrize(("presses", "repeated"), [(1, 0), (2, 8)])
    def test_ctrl_c(self, server, model, tmp_path, start, held, presses, repeated):
        process = start()
        self.wait_for_calls(server, 38)
        process.send_signal(signal.SIGINT)
        assert "Waiting for the replies in flight" in process.stderr.readline()
        if presses == 2:
            process.send_signal(signal.SIGINT)
            process.wait(120)
        held.clear()
        assert process.wait() == 3
        assert "Traceback" not in process.stderr.read()
        assert len(server.calls) == 38
        assert self.repeated_on_resuming(server, model, tmp_path) == repeated

    @pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
    def test_a_disk_that_takes_no_more(self, server, model, tmp_path, start):
        process = start()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (300_000, 300_000))
        assert process.wait() == 3
        assert "Cannot write the journal" in process.stderr.read()
        assert 10 < len(server.calls) < 120
        assert self.repeated_on_resuming(server, model, tmp_path) <= 8

    def test_two_on_one_folder_buy_nothing_twice(self, server, model, tmp_path, start, held):
        first = start()
        self.wait_for_calls(server, 38)
        second = start()
        assert "Another process" in second.stderr.readline()
        assert len([text for text in texts(jobs(model, 120), tmp_path) if text]) == 30
        held.clear()
        assert (first.wait(), second.wait()) == (0, 0)
        assert self.repeated_on_resuming(server, model, tmp_path) == 0
