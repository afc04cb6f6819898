import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Run the real command in an empty folder."""

    def run(*arguments, stdin=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "calibrant", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    return run
