"""The process that talks to Ray, so that Ray's threads, signal handlers and logs stay out of the
user's. It reads rounds of work from standard input, and ends at once when that closes."""

import os
import pickle
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import ray

from calibrant.errors import InputError
from calibrant.runs.cluster.desk import Desk
from calibrant.runs.cluster.loopback import start_node, stop_node
from calibrant.runs.cluster.shape import Shape, shape_of
from calibrant.runs.cluster.worker import Worker
from calibrant.version import __version__

_SECONDS_BETWEEN_COLLECTIONS = 0.25


def main(address: str) -> None:
    """Sends the pool's `Shape`; then, for each round, lists of finished pieces and a None.
    In place of any of them may come an `InputError`, or any other fault as text."""
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    rounds: SimpleQueue[tuple[bytes, list[bytes]]] = SimpleQueue()
    nodes: list[Any] = []
    listener = threading.Thread(target=_listen, args=(rounds.put, nodes))
    listener.start()

    def send(message: object) -> None:
        pickle.dump(message, channel)
        channel.flush()

    try:
        if address == "local":
            nodes.append(start_node())
            address = nodes[0].address
        _connect(address)
        members = ray.nodes()  # type: ignore[no-untyped-call]
        shape = shape_of([each["Resources"] for each in members if each["Alive"]])
        send(shape)
        while True:
            for finished in _compute(*rounds.get(), shape):
                send(finished)
            send(None)
    except Exception as error:
        send(error if isinstance(error, InputError) else f"Ray failed: {_last_line(error)}")
    finally:
        listener.join()


def _listen(on_round: Callable[[Any], None], nodes: Sequence[Any]) -> None:
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                on_round(pickle.load(sys.stdin.buffer))
        for node in nodes:
            stop_node(node)
    finally:
        os._exit(0)  # a cluster ends the actors of a driver that has gone


def _connect(address: str) -> None:
    try:
        if address != "auto":  # Ray would keep trying for minutes
            head = urlsplit(f"//{address}")
            socket.create_connection((head.hostname, head.port or 0), timeout=10).close()
        ray.init(address, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ray.exceptions.AuthenticationError) as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address}: {_last_line(error.__cause__ or error)}."
            " Run this on one of its machines, or use --ray local."
        ) from error


def _compute(models: bytes, parcels: Sequence[bytes], shape: Shape) -> Iterator[object]:
    from ray import data

    context = data.DataContext.get_current()
    context.enable_progress_bars = False
    context.issue_detectors_config.detectors = []  # they ask the dashboard
    context.execution_no_progress_timeout_s = -1  # Ray sees none until a whole parcel is done
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    desk: Any = ray.remote(Desk).options(num_cpus=0, label_selector=here).remote()
    rows = data.from_items([{"parcel": each} for each in parcels], override_num_blocks=len(parcels))
    mapped = rows.map_batches(
        Worker,
        fn_constructor_args=(models, desk, __version__, str(Path.cwd())),
        batch_size=None,
        compute=data.ActorPoolStrategy(
            size=min(shape.workers, len(parcels)), max_tasks_in_flight_per_actor=1
        ),
        num_cpus=shape.cpus,
        num_gpus=shape.gpus,
    )
    mapping = ThreadPoolExecutor(1).submit(mapped.materialize)
    is_over = False
    while not is_over:
        is_over = bool(wait([mapping], _SECONDS_BETWEEN_COLLECTIONS).done)
        yield ray.get(desk.collect.remote())
    mapping.result()
    ray.kill(desk)


def _last_line(error: BaseException) -> str:
    """Ray's errors hold a whole traceback."""
    return (str(error).strip() or repr(error)).splitlines()[-1].rstrip(".")
