import pytest
import vl_convert

from calibrant.report.html import scripts

SCRIPT = "window.vegaEmbed = 'é';"


@pytest.fixture
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(scripts, "_bundlers", [])  # a command in another test may have left one
    scripts.vega.cache_clear()
    yield tmp_path / "cache"
    scripts.vega.cache_clear()


@pytest.fixture
def bundlings(monkeypatch):
    """Stands in for bundling in this process, and counts it."""
    calls = []
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: calls.append(1) or SCRIPT)
    return calls


def in_a_new_run():
    scripts.vega.cache_clear()
    return scripts.vega()


def test_prepare_bundles_in_the_background_and_fills_the_cache(cache_home, bundlings):
    scripts.prepare()
    script = scripts.vega()
    assert "window.vegaEmbed=" in script
    assert "</script" not in script.lower()
    assert in_a_new_run() == script
    assert bundlings == []


def test_a_script_that_is_in_memory_is_not_bundled_again(cache_home, bundlings):
    cache_home.write_text("a file where the folder would go")
    scripts.vega()
    scripts.prepare()
    assert scripts._bundlers == []


def test_a_damaged_cache_is_rebuilt(cache_home, bundlings):
    in_a_new_run()
    (file,) = (cache_home / "calibrant").iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    assert in_a_new_run() == in_a_new_run() == SCRIPT
    assert len(bundlings) == 2


def test_a_cache_that_cannot_be_written_is_done_without(cache_home, bundlings):
    cache_home.write_text("a file where the folder would go")
    assert in_a_new_run() == SCRIPT
