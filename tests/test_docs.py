"""Every command and Python example in the docs runs, and every link leads somewhere.

Each page runs from top to bottom in a folder of its own. Hosted models are a scripted server and
local ones a tiny random network. An example that needs a new file gets it in `docs_rig.FILES`.
"""

import re
import shlex
import socket
from dataclasses import replace
from pathlib import Path

import docs_rig
import pytest
from command_line import calibrant
from tiny_model import save_tiny_model

from calibrant.models.providers import PROVIDERS
from calibrant.surrogate.surrogates import DEFAULT_SURROGATE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

CANNOT_RUN = {
    "--ray auto": "It joins a cluster that is already running. Only its options are checked.",
    'ray="10.0.0.5': "Its cluster is on another machine.",
}
ENVIRONMENT = {"no_proxy": "*", "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": "x", "RAY_AUTH_TOKEN": "x"}
COPIED_FROM_OUTPUT = {"HASH": r"SHA-256 (\w{64})", "SEAL": r"[Ss]eal\W+(\w{64})"}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def examples(page):
    """Each Python block, and each line that runs `calibrant` or copies a sheet to label."""
    for language, block in blocks(page):
        if language == "python":
            yield "python", block
        else:
            lines = re.findall(r"^(?:\$ )?((?:calibrant|cp) .*)", block.replace("\\\n", ""), re.M)
            yield from (("shell", line) for line in lines)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def offline(server, monkeypatch):
    """Every provider is the scripted server, and a look-up of any other address fails the test."""
    server.respond = docs_rig.respond
    for name, provider in PROVIDERS.items():
        url = server.origin if name == "anthropic" else server.url
        monkeypatch.setitem(PROVIDERS, name, replace(provider, url=url, key_variable=None))
    resolve, elsewhere = socket.getaddrinfo, []

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            elsewhere.append(host)
            raise OSError(f"The docs' examples may not contact {host}.")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    # It reads its variable once, so an import after this would leave later tests offline too.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    yield server
    assert elsewhere == []


@pytest.fixture
def folder(page, request, offline, tmp_path, monkeypatch):
    """Holds what the page's examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shown = "\n".join(block for _, block in blocks(page))
    # A model's name is tried as a folder before it is looked up on the hub.
    for name in set(re.findall(r"HuggingFaceTB/[\w.-]+", f"{shown} {DEFAULT_SURROGATE}")):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).symlink_to(request.getfixturevalue("tiny_model"))
    for name in set(re.findall(r"[\w-]+\.toml", shown)):
        Path(name).write_text(next(text for kind, text in blocks(page) if kind == "toml"), "utf-8")
    for name in docs_rig.FILES.keys() & re.findall(r"[\w.]+", shown):
        docs_rig.FILES[name](Path(name))


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_examples(page, offline, monkeypatch):
    async def stop_once_started(_):
        pass

    monkeypatch.setattr("uvicorn.Server.main_loop", stop_once_started)
    variables, printed = docs_rig.variables(offline.url), ""
    for kind, example in examples(page):
        example = re.sub(r"https?://[\w.:]+/v1", offline.url, example)
        is_skipped = any(sign in example for sign in CANNOT_RUN)
        if kind == "shell":
            printed += run_line(example + "\n--help" * is_skipped, printed)
        elif not is_skipped:
            exec(example, variables)


def run_line(line, printed):
    program, *words = [
        re.findall(COPIED_FROM_OUTPUT[word], printed)[-1] if word in COPIED_FROM_OUTPUT else word
        for word in shlex.split(line, comments=True)
    ]
    if program == "cp":
        docs_rig.fill_in_labels(*words)
        return ""
    done = calibrant(*words, *["--port", "0"] * (words[0] == "serve"))
    assert done.returncode == int("exits 1" in line), f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


@pytest.mark.parametrize("sign", CANNOT_RUN)
def test_no_excuse_outlives_its_example(sign):
    assert any(sign in example for page in PAGES for _, example in examples(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
