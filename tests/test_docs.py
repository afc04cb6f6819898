"""The examples in the docs run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def examples(language):
    """The fenced blocks that need only the bundled files."""
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        )
        if "examples/" in block or "calibrant.auroc(" in block
    ]


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", examples("python"))
def test_python_examples(block, capsys):
    exec(block, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("block", examples("sh"))
def test_commands(block):
    for line in block.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True)
        assert done.returncode == int("# exits 1" in line), done.stderr
