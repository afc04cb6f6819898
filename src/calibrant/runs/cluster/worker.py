"""One actor of the pool. It keeps its models from one parcel to the next."""

import gc
import os
import pickle
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import ray

from calibrant.errors import InputError
from calibrant.models.protocol import BatchModel, ModelUnusable, RequestFailed
from calibrant.runs.cluster.desk import Piece
from calibrant.version import __version__

_MOST_DEATHS = 2
_DEADLY = "Its Ray worker died each time, perhaps for lack of memory."


class Worker:
    def __init__(self, models: bytes, desk: Any, version: str, folder: str) -> None:
        gc.set_threshold(100_000)  # importing PyTorch makes a great many objects, and no garbage
        self._pickled, self._desk, self._version = models, desk, version
        with suppress(OSError):  # on a shared disk, a model's relative path then means the same
            os.chdir(folder)

    def __call__(self, rows: Mapping[str, Sequence[bytes]]) -> dict[str, list[int]]:
        for parcel in rows["parcel"]:
            for batch, model, requests in pickle.loads(parcel):
                self._work(Piece(batch, 0, len(requests)), model, requests)
        return {"parcels": [len(rows["parcel"])]}

    def _work(self, piece: Piece, model: int, requests: Sequence[object]) -> None:
        deaths = ray.get(self._desk.begin.remote(piece))
        if deaths is None:
            return
        if deaths < _MOST_DEATHS:
            self._finish(piece, self._compute(model, requests[piece.start : piece.stop]))
        elif piece.stop - piece.start == 1:
            self._finish(piece, [RequestFailed(_DEADLY)])
        else:  # one at a time, so that only the request at fault fails
            for at in range(piece.start, piece.stop):
                self._work(Piece(piece.batch, at, at + 1), model, requests)

    def _compute(self, model: int, requests: Sequence[object]) -> object:
        """The outcomes, or a fault in the driver's forms. Ray would bury it in a traceback."""
        where = f"On the Ray worker at {socket.gethostname()}"
        try:
            return self._models[model].complete_batch(requests)
        except InputError as error:
            return InputError(f"{where}: {error}")
        except Exception as error:
            return f"{where}: {error!r}"

    def _finish(self, piece: Piece, outcomes: object) -> None:
        ray.get(self._desk.finish.remote(piece, pickle.dumps(outcomes)))

    @cached_property
    def _models(self) -> list[BatchModel[Any, Any]]:
        if self._version != __version__:
            raise ModelUnusable(f"Calibrant is {__version__}. Install {self._version} there.")
        named = pickle.loads(self._pickled)
        for name, model in named:
            if model.name != name:
                raise ModelUnusable(f"The model is {model.name}, not {name}. Copy its files there.")
        return [model for _, model in named]
