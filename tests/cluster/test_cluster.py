"""On real Ray nodes. These share a file so that they share a cluster."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
from cluster_rig import until

import calibrant
from calibrant.batteries.benchmarks.benchmark import Benchmark, Item
from calibrant.cli import main
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.limits import Limits
from calibrant.runs.plan import outcomes
from calibrant.runs.runner import run
from calibrant.store.journal import Journal

pytestmark = pytest.mark.xdist_group("ray")


def run_on(address, plan, folder, **limits):
    return run(plan, folder, Limits(ray=address, **limits), quiet=True)


def stored(folder):
    """The journal, without its order and its clock times."""
    with Journal.reading(folder) as journal:
        entries = list(journal)
    for entry in entries:
        for name in ("started", "seconds"):
            (entry.result or {}).pop(name, None)
    return sorted(entries, key=lambda entry: entry.digest)


def replies(plan, folder):
    return [entry.error or entry.result["text"] for entry in outcomes(plan, folder)]


def capitals(count):
    return [f"Q{n:02}" for n in range(count)]


@pytest.fixture
def psutil():
    import_module("ray")  # it brings its own
    return import_module("psutil")


def is_alive(psutil, pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_score_equals_one_process(cluster, tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [
        {
            "messages": [{"role": "user", "content": f"Weather in town {n % 4}?"}],
            "tools": [{"name": "weather", "parameters": {"properties": {"city": {}}}}],
            "calls": [{"name": "weather", "arguments": {"city": f"town {n % 20}"}}],
        }
        for n in range(24)
    ]
    Path("calls.jsonl").write_text("\n".join(map(json.dumps, rows)))
    alone = calibrant.score("calls.jsonl", surrogate=tiny, precision="float32", output="one.jsonl")
    line = f"score calls.jsonl --surrogate {tiny} --precision float32 -o many.jsonl --ray"
    monkeypatch.setattr(sys, "argv", ["calibrant", *line.split(), cluster.address])
    with pytest.raises(SystemExit) as stop:
        main()
    assert not stop.value.code
    assert "Ray: 2 workers, 1 CPU each." in capsys.readouterr().err
    many = map(json.loads, Path("many.jsonl").read_text().splitlines())
    for one, other in zip(alone.records, many, strict=True):
        for name, value in one.items():
            assert other[name] == (
                pytest.approx(value, abs=1e-4) if type(value) is float else value
            )
    assert len({row["score"] for row in alone.records}) == 20
    keys = [[e.digest for e in stored(Path(f"{name}.jsonl.journal"))] for name in ("one", "many")]
    assert keys[0] == keys[1]


def test_validity_equals_one_process(cluster, tiny, tmp_path):
    items = [Item(id=f"q{n}", text=f"Which is {n}?", options=[f"{n}", "none"]) for n in range(8)]
    numbers = Benchmark(name="numbers", items=items, scorer="choice", archetype="diagnostic")
    one, many = tmp_path / "one", tmp_path / "many"
    calibrant.validity(numbers, model=tiny, output=one, quiet=True)
    calibrant.validity(numbers, model=tiny, output=many, quiet=True, ray=cluster.address)
    assert len(stored(one)) > len(items)
    assert stored(many) == stored(one)
    assert (many / "scores.jsonl").read_text() == (one / "scores.jsonl").read_text()


def test_ask_on_a_local_cluster_equals_one_process_and_keeps_to_loopback(tiny, tmp_path, psutil):
    questions = tmp_path / "questions.csv"
    questions.write_text("question,gold\n" + "".join(f"Twice {n}?,{2 * n}\n" for n in range(6)))
    options = {"model": tiny, "samples": 2, "reply_tokens": 40, "quiet": True}
    calibrant.ask(questions, output=tmp_path / "one", **options)
    before = set(psutil.Process().children(recursive=True))
    started, programs, addresses = set(), set(), set()

    def watch():
        for driver in set(psutil.Process().children()) - before:
            with suppress(psutil.NoSuchProcess):
                started.update([driver, *driver.children(recursive=True)])
        for process in started:
            with suppress(psutil.Error):
                programs.update(Path(word).name for word in process.cmdline()[:3])
                ends = (end for c in process.net_connections() for end in (c.laddr, c.raddr))
                addresses.update(end.ip for end in ends if end)
        return wait([asking], 0.5).done

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(
            calibrant.ask, questions, output=tmp_path / "ray", ray="local", **options
        )
        until(watch)
    assert asking.result().calls.answered == 18
    assert stored(tmp_path / "ray") == stored(tmp_path / "one")
    assert {"raylet", "gcs_server"} <= programs
    assert "dashboard.py" not in programs  # it would ask cloud metadata services
    assert "127.0.0.1" in {address.removeprefix("::ffff:") for address in addresses}
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    until(lambda: not any(is_alive(psutil, each.pid) for each in started))


def test_dying_workers_lose_and_repeat_nothing_and_a_deadly_row_does_not_loop(
    cluster, model, tmp_path
):
    model.order(q05="die", q12="refuse", q21="die once")
    counts = run_on(cluster.address, model.plan(32), tmp_path / "run")
    expected = capitals(32)
    expected[5], expected[12] = (
        "Its Ray worker died each time, perhaps for lack of memory.",
        "Too long.",
    )
    assert replies(model.plan(32), tmp_path / "run") == expected
    assert (counts.answered, counts.rejected, len(stored(tmp_path / "run"))) == (30, 2, 32)
    # Only the batches that were under way are computed again: twice whole, then row by row.
    attempts = Counter(text for text, _, _ in model.attempts())
    assert {t: n for t, n in attempts.items() if n > 1} == {"q04": 3, "q05": 4, "q20": 2, "q21": 2}
    assert len({node for _, _, node in model.attempts()}) == 2


def test_a_model_that_raises_stops_the_run(cluster, model, tmp_path):
    model.order(q04="break")
    with pytest.raises(Incomplete, match=r"RuntimeError.*CUDA fell over.* replies so far are kept"):
        run_on(cluster.address, model.plan(6), tmp_path / "run")
    assert replies(model.plan(6), tmp_path / "run") == [*capitals(4), "not run", "not run"]


def test_a_killed_driver_resumes_and_outlives_a_node(cluster, model, tmp_path, psutil):
    folder = tmp_path / "run"
    model.order(q04="hold", q12="hold")
    script = f"""
from pathlib import Path
from cluster_rig import Obedient
from calibrant.runs.limits import Limits
from calibrant.runs.runner import run
model = Obedient(Path({str(tmp_path)!r}))
run(model.plan(32), Path({str(folder)!r}), Limits(ray={cluster.address!r}))"""

    def holders():
        return [int(worker) for text, worker, _ in model.attempts() if text in ("q04", "q12")]

    with subprocess.Popen([sys.executable, "-c", script]) as driver:
        try:
            until(lambda: len(holders()) == 2 and len(stored(folder)) == 6)
        finally:
            driver.kill()
    until(lambda: not any(is_alive(psutil, pid) for pid in holders()))

    (tmp_path / "q12").unlink()
    model.order(q20="hold")
    with ThreadPoolExecutor(1) as pool:
        resumed = pool.submit(run_on, cluster.address, model.plan(32), folder)
        try:
            until(lambda: {"q04", "q20"} <= {text for text, _, _ in model.attempts()[8:]})
            cluster.kill_node()
        finally:
            (tmp_path / "q04").unlink()
            (tmp_path / "q20").unlink()
    assert (resumed.result().reused, resumed.result().answered) == (6, 26)
    assert replies(model.plan(32), folder) == capitals(32)
    attempts = Counter(text for text, _, _ in model.attempts())
    assert {text for text, count in attempts.items() if count > 1} <= {"q04", "q12", "q20"}
