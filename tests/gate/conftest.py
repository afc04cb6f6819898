import time
from contextlib import ExitStack

import httpx2
import openai
import pytest
from fake_server import FakeServer
from gate_rig import AS_REVIEWER, PATIENCE, Scripted, policy, serving

from calibrant import Gate


@pytest.fixture
def scripted():
    return Scripted()


@pytest.fixture
def open_gate(scripted, tmp_path):
    with ExitStack() as gates:

        def open_gate(*given, **options):
            usual = {"surrogate": scripted, "reviews": tmp_path / "reviews.sqlite", "sample": 0}
            return gates.enter_context(Gate(*given, **usual | {"timeout": PATIENCE} | options))

        yield open_gate


@pytest.fixture(scope="session")
def http():
    with httpx2.Client(trust_env=False, timeout=PATIENCE) as client:
        yield client


@pytest.fixture(scope="session")
def client_of(http):
    def client_of(url, key="sk-the-agents-own-key"):
        return openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, http_client=http)

    return client_of


@pytest.fixture(scope="module")
def upstream():
    with FakeServer() as running:
        yield running


@pytest.fixture(scope="module")
def proxy(upstream):
    """Accepts an amount of 50 or more, and waits for no reviewer."""
    gate = Gate(policy(), surrogate=Scripted(), reviews=None, sample=0)
    with gate, serving(gate, upstream.url) as url:
        yield url


@pytest.fixture
def first_held(http):
    def first_held(url):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if calls := http.get(f"{url}/v1/reviews", headers=AS_REVIEWER).json()["held"]["calls"]:
                return calls[0]
            time.sleep(0.01)
        pytest.fail("no call was held")

    return first_held
