"""A parser gives a result or an `InputError`, within a cap on time and memory.

`CALIBRANT_FUZZ=100 pytest tests/fuzz` tries 100 times as many inputs, and new ones each time.
"""

import os
import random
import re
import signal
import traceback
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from calibrant.errors import InputError

TIMES = int(os.environ.get("CALIBRANT_FUZZ", "0"))
SECONDS = 5
"""Of processor time for one input, so that a busy machine fails nothing."""
SPARE_BYTES = 2**31
BATCH = 10


class Hang(BaseException):
    pass


@pytest.fixture
def fuzz():
    """Call `case(rng)` `count` times, and report every distinct failure with a seed for it."""
    if not Path("/proc/self/status").exists():
        pytest.skip("the caps need Linux")

    def run(case, count):
        failures, refused = {}, []

        @settings(
            max_examples=count * max(TIMES, 1) // BATCH,
            derandomize=not TIMES,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.integers(0, 2**64))
        def batch(first):
            for seed in range(first * BATCH, (first + 1) * BATCH):
                try:
                    signal.setitimer(signal.ITIMER_PROF, SECONDS)
                    case(random.Random(seed))
                    refused.append(False)
                except InputError:
                    refused.append(True)
                except KeyboardInterrupt:
                    raise
                except BaseException as error:  # a panic in Rust is no `Exception`
                    failures.setdefault(_kind(error), f"{str(error)[:120]!a}, Random({seed})")
                finally:
                    signal.setitimer(signal.ITIMER_PROF, 0)

        with _capped():
            batch()
        if failures:
            pytest.fail("\n".join(map(": ".join, failures.items())), pytrace=False)
        assert not all(refused), "no input got through, so the samples are no longer valid"

    return run


@contextmanager
def _capped():
    import resource

    def hang(*_):
        raise Hang

    used = 1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    limits, handler = resource.getrlimit(resource.RLIMIT_DATA), signal.signal(signal.SIGPROF, hang)
    if limits[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_BYTES, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)
        signal.signal(signal.SIGPROF, handler)


def _kind(error):
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "calibrant" in Path(frame.filename).parts] or frames
    places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(own[-3:])]
    return f"{type(error).__name__} at {' from '.join(places)}"
