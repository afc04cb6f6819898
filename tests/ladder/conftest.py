import sys

import pytest

import calibrant
from calibrant.cli import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def run_ladder(server):
    """A short ladder against the server."""

    def run(respond=None, **options):
        server.respond = respond or server.respond
        short = {"items": 42, "held_out": 63, "replicates": 1, "manipulation_items": 21}
        usual = {"model": "openai/fake", "base_url": server.url, "output": "run", "quiet": True}
        return calibrant.ladder(**short | usual | {"resamples": 100} | options)

    return run


@pytest.fixture
def cli(monkeypatch, capsys):
    """The exit code, standard output and standard error of a command."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["calibrant", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return run
