import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of an outside program or data set, except in CI, where that is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def reference_data(unavailable):
    folder = os.environ.get("CALIBRANT_REFERENCE_DATA")
    if not folder:
        unavailable("set CALIBRANT_REFERENCE_DATA to the folder of published data")
    return Path(folder).resolve()
