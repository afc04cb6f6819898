"""The runner's side of a cluster: batches go out in rounds, and their outcomes are journaled."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

from calibrant.errors import InputError
from calibrant.models.protocol import BatchModel
from calibrant.runs.cluster.loopback import ENVIRONMENT
from calibrant.runs.cluster.parcels import parcels
from calibrant.runs.ledger import Halt, Ledger
from calibrant.runs.plan import Job

_MOST_JOBS_IN_A_ROUND = 250_000
_DRIVE = "import sys; from calibrant.runs.cluster.driver import main; main(sys.argv[1])"


class Pool:
    """Ray starts with the first round, so a run whose replies are all stored never needs it."""

    def __init__(self, address: str, ledger: Ledger) -> None:
        self.waiting = 0
        """Jobs that are kept for the next round."""
        self._address, self._ledger = address, ledger
        self._batches: list[list[Job]] = []
        self._driver: _Driver | None = None
        self._workers = 0

    def add(self, batch: list[Job]) -> None:
        self._batches.append(batch)
        self.waiting += len(batch)
        if self.waiting >= _MOST_JOBS_IN_A_ROUND:
            self.flush()

    def flush(self) -> None:
        """Compute all that waits. Rounds are long, since each one's workers load the weights."""
        ledger, batches = self._ledger, self._batches
        if not batches or ledger.stopped_by is not None:
            return
        self._batches, self.waiting = [], 0
        if self._driver is None:
            self._driver = _Driver(self._address)
            shape = self._driver.receive()
            self._workers = shape.workers
            ledger.display.say(f"Ray: {shape}.")
        self._driver.send(_packed(batches, self._workers))
        while ledger.stopped_by is None and (finished := self._driver.receive()) is not None:
            for piece, pickled in finished:
                outcomes = _unless_fault(pickle.loads(pickled))
                jobs = batches[piece.batch][piece.start : piece.stop]
                ledger.settle(list(zip(jobs, outcomes, strict=True)))
            ledger.display.update(ledger.counts)

    def close(self) -> None:
        if self._driver is not None:
            self._driver.close()


def _packed(batches: list[list[Job]], workers: int) -> tuple[bytes, list[bytes]]:
    from ray import cloudpickle

    dumps: Callable[[object], bytes] = cloudpickle.dumps  # it can send a notebook's own classes
    models: dict[int, Any] = {id(batch[0].model): batch[0].model for batch in batches}
    places = {identity: place for place, identity in enumerate(models)}
    listed = [
        (at, places[id(batch[0].model)], [job.request for job in batch])
        for at, batch in enumerate(batches)
    ]
    return (
        dumps([(model.name, _portable(model)) for model in models.values()]),
        [dumps(listed[parcel.start : parcel.stop]) for parcel in parcels(batches, workers)],
    )


def _portable(model: BatchModel[Any, Any]) -> BatchModel[Any, Any]:
    """Without its weights, and held to the revision and precision that its name promises."""
    from calibrant.surrogate.surrogates import LocalSurrogate

    if unload := getattr(model, "unload", None):
        unload()
    if isinstance(model, LocalSurrogate):
        return LocalSurrogate(
            model.reader.pinned, window=model.reader.window, precision=model._setting()
        )
    return model


def _unless_fault(message: object) -> Any:
    if isinstance(message, InputError):
        raise message
    if isinstance(message, str):
        raise Halt(message)
    return message


class _Driver:
    def __init__(self, address: str) -> None:
        self._log = TemporaryFile()  # noqa: SIM115
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _DRIVE, address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is the runner's to handle
        )

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `receive` says why
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        try:
            return _unless_fault(pickle.load(self._process.stdout))
        except (EOFError, pickle.UnpicklingError):
            self._log.seek(0)
            last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Halt(f"The connection to Ray was lost. Its last message: {last}") from None

    def close(self) -> None:
        self._process.communicate()
        self._log.close()
