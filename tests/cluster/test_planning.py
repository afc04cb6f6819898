"""What is settled before any Ray node is needed."""

import pickle
import re
import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibrant
from calibrant.errors import InputError
from calibrant.models.local.generate import LocalModel
from calibrant.models.protocol import Request
from calibrant.runs.cluster.parcels import parcels
from calibrant.runs.cluster.shape import CPUS_PER_WORKER, Shape, shape_of
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job
from calibrant.runs.runner import run


def job(text):
    return Job(None, "key", Request([{"role": "user", "content": text}]))


@given(st.lists(st.lists(st.text("ab"), min_size=1, max_size=9), min_size=1), st.integers(1, 9))
def test_each_batch_is_in_one_parcel(texts, workers):
    found = list(parcels([list(map(job, batch)) for batch in texts], workers))
    assert all(found)
    assert [at for parcel in found for at in parcel] == list(range(len(texts)))


def test_a_conversation_stays_in_one_parcel():
    lengths = [3, 7, 5, 2, 6] * 20
    batches = [
        [job(f"talk {n:03}, turn {t}")] for n, size in enumerate(lengths) for t in range(size)
    ]
    found = list(parcels(batches, workers=2))
    assert len(found) >= 20
    assert all(batches[each.start][0].asked["messages"][0]["content"][-1] == "0" for each in found)


def test_a_worker_for_each_gpu_or_else_each_machine(monkeypatch):
    monkeypatch.delenv(CPUS_PER_WORKER, raising=False)
    assert shape_of([{"CPU": 4}, {"CPU": 32, "GPU": 4}, {"CPU": 4, "GPU": 1}]) == Shape(5, 4, 1)
    machines = [{}, {"CPU": 16}, {"CPU": 20}]
    assert shape_of(machines) == Shape(2, 16, 0)
    monkeypatch.setenv(CPUS_PER_WORKER, "4")
    assert shape_of(machines) == Shape(9, 4, 0)
    monkeypatch.setenv(CPUS_PER_WORKER, "24")
    with pytest.raises(InputError, match="from 1 to 20"):
        shape_of(machines)
    with pytest.raises(InputError, match="no CPU or GPU"):
        shape_of([{}])


@pytest.mark.parametrize("address", ["", "head", "ray://head:10001", "http://head:8265", True])
def test_an_address_that_ray_data_cannot_use(address):
    with pytest.raises(InputError, match="local, auto or the head's HOST:PORT"):
        Limits(ray=address)


def test_a_head_that_is_not_there_matters_only_when_there_is_work(model, tmp_path):
    run(model.plan(2), tmp_path / "run", quiet=True)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        limits = Limits(ray=f"127.0.0.1:{deaf.getsockname()[1]}")
        assert run(model.plan(2), tmp_path / "run", limits, quiet=True).reused == 2
        with pytest.raises(InputError, match=r"Cannot join the Ray cluster at 127.*refused"):
            run(model.plan(3), tmp_path / "run", limits, quiet=True)


def test_a_worker_refuses_other_weights_at_the_same_path(tmp_path, monkeypatch):
    from calibrant.runs.cluster.worker import Worker

    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.safetensors").write_text("The head's.")
    model = LocalModel(str(tmp_path))
    sent = pickle.dumps([(model.name, model)])
    (tmp_path / "model.safetensors").write_text("The worker's.")
    fault = Worker(sent, None, calibrant.__version__, str(tmp_path))._compute(0, [])
    assert isinstance(fault, InputError)
    assert re.match("On the Ray worker at .*Copy its files there", str(fault))


def test_a_worker_chooses_its_own_device():
    with pytest.raises(InputError, match="Leave out --device"):
        calibrant.score([], ray="local", device="cuda:1")


def test_the_runner_does_not_import_ray():
    check = "import sys, calibrant.runs.runner; assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
