from importlib.util import find_spec
from pathlib import Path

import pytest
from cluster_rig import Cluster, Obedient
from tiny_model import save_tiny_model

from calibrant.runs.cluster.loopback import ENVIRONMENT

SHARED = {
    "RAY_AUTH_TOKEN": "a token for the tests",
    "PYTHONPATH": str(Path(__file__).parents[1]),
    "HF_HUB_OFFLINE": "1",
}
QUICK_TO_MISS_A_NODE = {
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "200",
}


@pytest.fixture(scope="session")
def _with_ray(unavailable):
    if not find_spec("ray"):
        unavailable("install the ray extra")


@pytest.fixture(autouse=True)
def _like_the_cluster(_with_ray, monkeypatch):
    for name, value in SHARED.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def _nodes(_with_ray):
    cluster = Cluster(ENVIRONMENT | SHARED | QUICK_TO_MISS_A_NODE)
    yield cluster
    while cluster.nodes:
        cluster.kill_node()


@pytest.fixture
def cluster(_nodes):
    """Two nodes of one CPU each."""
    while len(_nodes.nodes) < 2:
        _nodes.add_node()
    return _nodes


@pytest.fixture
def model(tmp_path):
    return Obedient(tmp_path)


@pytest.fixture(scope="session")
def tiny(unavailable, tmp_path_factory):
    if not find_spec("transformers"):
        unavailable("install the local extra")
    return f"hf/{save_tiny_model(tmp_path_factory.mktemp('tiny'))}"
