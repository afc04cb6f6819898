"""The rows of `everything.py`."""

import sys
from pathlib import Path

# For the tests' scripted server and subjects.
sys.path.append(str(Path(__file__).parents[2] / "tests"))
