"""A real Ray cluster on loopback, and a model that does to its worker what a request says."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from calibrant.models.protocol import Completion, Request, RequestFailed
from calibrant.runs.plan import Job

_NODE = """
import sys
from calibrant.runs.cluster.loopback import start_node, stop_node
node = start_node(join=sys.argv[1] or None, cpus=1)
print(node.address, flush=True)
sys.stdin.read()
stop_node(node)
"""


class Cluster:
    def __init__(self, environment):
        self._environment = environment
        self.nodes = []
        self.address = ""

    def add_node(self):
        node = subprocess.Popen(
            [sys.executable, "-c", _NODE, self.address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | self._environment,
        )
        self.nodes.append(node)
        self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")

    def kill_node(self):
        self.nodes.pop().communicate()


@dataclass
class Obedient:
    """Replies in capitals. It logs each attempt in `folder`, and takes orders from files there."""

    folder: Path
    batch_size: int = 2
    name: str = "obedient"

    def complete_batch(self, requests):
        return [self._complete(request.messages[0]["content"]) for request in requests]

    def _complete(self, text):
        with (self.folder / "attempts").open("a") as log:
            print(text, os.getpid(), os.getppid(), file=log)
        order = self.folder / text
        match order.read_text() if order.exists() else None:
            case "refuse":
                return RequestFailed("Too long.")
            case "die once":
                order.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hold":
                until(lambda: not order.exists())
            case "break":
                raise RuntimeError("CUDA fell over")
        return Completion(text.upper(), self.name, "script")

    def plan(self, count):
        asked = (Request([{"role": "user", "content": f"q{n:02}"}]) for n in range(count))
        return [Job(self, "key", request) for request in asked]

    def order(self, **orders):
        for text, order in orders.items():
            (self.folder / text).write_text(order)

    def attempts(self):
        """The text, the worker's process and its node's, for each."""
        log = self.folder / "attempts"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def until(is_ready):
    deadline = time.monotonic() + 90
    while not is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.05)
