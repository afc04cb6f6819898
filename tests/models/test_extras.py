"""The advice for a missing extra."""

import json
import sys
from importlib import metadata

import pytest

from calibrant.errors import InputError
from calibrant.models.registry import open_model
from calibrant.runs.limits import Limits


@pytest.mark.parametrize(
    ("use", "package", "extra"),
    [
        (lambda: open_model("openai/m"), "openai", "api"),
        (lambda: open_model("hf/m"), "torch", "local"),
        (lambda: Limits(ray="local"), "ray", "ray"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, use, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=rf"needs the {extra} extra.*pip install .*\[{extra}\]"):
        use()


@pytest.mark.parametrize(("spec", "package"), [("hf/m", "jsonschema"), ("xai/m", "anthropic")])
def test_a_package_that_a_model_does_not_use_is_not_demanded(monkeypatch, spec, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert open_model(spec).name == spec


def test_the_command_installs_from_where_this_copy_came(monkeypatch, tmp_path):
    wheel, folder, git = tmp_path / "calibrant.whl", tmp_path / "my source", "ssh://git@host/c.git"
    wheel.touch()
    folder.mkdir()
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    for origin, arguments in [
        ({"url": wheel.as_uri(), "archive_info": {}}, f'"calibrant[api] @ {wheel.as_uri()}"'),
        ({"url": folder.as_uri(), "dir_info": {}}, f'"calibrant[api] @ {folder.as_uri()}"'),
        ({"url": folder.as_uri(), "dir_info": {"editable": True}}, f'-e "{folder}[api]"'),
        (
            {"url": git, "vcs_info": {"vcs": "git", "commit_id": "0a1b"}},
            f'"calibrant[api] @ git+{git}@0a1b"',
        ),
        ({"url": (tmp_path / "deleted.whl").as_uri(), "archive_info": {}}, '".[api]"'),
        ({}, '".[api]"'),
    ]:
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
        with pytest.raises(InputError) as raised:
            open_model("openai/m")
        assert str(raised.value).endswith(f"pip install {arguments}")
