"""A Ray node that binds and contacts nothing but 127.0.0.1."""

from contextlib import suppress
from importlib import import_module
from typing import Any

LOOPBACK = "127.0.0.1"
ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system. Otherwise Ray swaps 127.0.0.1 for the address that routes to 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # A call after a lost connection would start a cluster with Ray's own defaults.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    # Under `uv run`, Ray would upload the working folder and install packages for each worker.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Ray lowers its workers' priority, so on a busy machine they would trail a plain run.
    "RAY_worker_niceness": "0",
}
"""For every process that uses Ray, which reads these as it is imported."""


def start_node(*, join: str | None = None, cpus: int | None = None) -> Any:
    """A head, unless it joins one. Its processes end when this one does."""
    from ray._private import ray_constants
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class PrivateNode(Node):
        def start_api_server(self, **_: object) -> None:
            """`ray.init` starts it even with the dashboard and usage statistics off, and it then
            asks the metadata services of three clouds where it is."""

    if ray_constants.ENABLE_RAY_CLUSTER:
        raise RuntimeError("Ray was imported before its environment was set.")
    ensure_token_if_auth_enabled(create_token_if_missing=True)
    options = RayParams(
        gcs_address=join,
        node_ip_address=LOOPBACK,
        num_cpus=cpus,
        resources={"TPU": 0},  # a TPU that Ray detects is looked up in Google's metadata service
        include_dashboard=False,
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
    )
    return PrivateNode(
        options, head=join is None, shutdown_at_exit=False, ray_init_cluster=not join
    )


def stop_node(node: Any) -> None:
    """With its agents and workers, which would otherwise linger for a minute."""
    psutil = import_module("psutil")  # Ray brings its own
    started = [psutil.Process(process.pid) for _, process in node.live_processes()]
    for process in started + [child for each in started for child in each.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
