"""The examples in the docs run, or else parse, and the links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from calibrant.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language):
    """The fenced blocks that need only the bundled files."""
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_is_accepted(page):
    text = page.read_text("utf-8").replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?calibrant (.*)", text, re.M):
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context(command.name, words).params, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
