import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# Tests move XDG_CACHE_HOME. Hugging Face's cache would follow for good, if first imported in one.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
os.environ.setdefault("HF_HOME", str(CACHE / "huggingface"))


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of an outside program or data set, except in CI, where that is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def reference_data(unavailable):
    folder = os.environ.get("CALIBRANT_REFERENCE_DATA")
    if not folder:
        unavailable("set CALIBRANT_REFERENCE_DATA to the folder of published data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _no_real_credentials(monkeypatch):
    """A developer's own keys and addresses never take part in a test."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    from fake_server import FakeServer

    with FakeServer() as running:
        yield running


@pytest.fixture(scope="session")
def llama(unavailable):
    """Keyword arguments for `open_model` that reach a real llama.cpp server."""
    from llama_server import serving

    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    if not program:
        unavailable("install llama.cpp, or set LLAMA_SERVER to its llama-server")
    with serving(program, "llama-test-key") as url:
        yield {"base_url": url, "api_key": "llama-test-key"}
