"""The command line, run in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from calibrant.cli import main


def calibrant(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    words = ["calibrant", *map(str, arguments)]
    with patch.object(sys, "argv", words), redirect_stdout(out), redirect_stderr(err):  # noqa: SIM117
        with pytest.raises(SystemExit) as stop:
            main()
    printed = (stream.buffer.getvalue().decode() for stream in (out, err))
    return CompletedProcess(words, stop.value.code, *printed)
