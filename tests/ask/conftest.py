import json
import re
import sys

import pytest
from fake_server import chat, token

import calibrant
from calibrant.cli import main


def doubler(call):
    """Doubles a number, wrongly and unsurely if it is a multiple of 3."""
    number = int(re.search(r"twice (\d+)", call.prompt)[1])
    answer, sure = (2 * number, 90) if number % 3 else (2 * number + 1, 40)
    if "Yes or No" in call.prompt:
        return chat("Yes", tokens=[token("Yes", -0.5, {"Yes": -0.5, "No": -1.5})])
    if "Proposed answer" in call.prompt:
        return json.dumps({"confidence": sure - 1})
    if '"confidence"' not in call.prompt:
        return json.dumps({"answer": str(answer)})
    pieces = [('{"answer": "', -5), (str(answer), -0.25), (f'", "confidence": {sure}}}', -7)]
    return chat("".join(text for text, _ in pieces), tokens=[token(*piece) for piece in pieces])


@pytest.fixture
def server(server):
    server.respond = doubler
    return server


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rows = [f"q{n},What is twice {n}?,{2 * n},{'odd' if n % 2 else 'even'}" for n in range(1, 13)]
    (tmp_path / "questions.csv").write_text("\n".join(["id,question,gold,kind", *rows]))


@pytest.fixture
def ask(server):
    def ask(questions="questions.csv", **options):
        usual = {"model": "openai/m", "base_url": server.url, "output": "run", "quiet": True}
        return calibrant.ask(questions, **usual | options)

    return ask


@pytest.fixture
def command(monkeypatch, capsys):
    """The command line, in this process. Returns its exit code, output and errors."""

    def command(line):
        monkeypatch.setattr(sys, "argv", ["calibrant", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return command
