"""Noting Ctrl-C while a run winds down."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_noted() -> Iterator[list[int]]:
    """Each Ctrl-C joins this list, and raises nothing.

    A `KeyboardInterrupt` is lost if it lands in a finaliser, and can leave a lock held for good.
    """
    presses: list[int] = []
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, lambda number, _: presses.append(number))
    try:
        yield presses
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
