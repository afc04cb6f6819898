import os

import pytest

from calibrant import InputError
from calibrant.store.files import write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, "new")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_safe_under_another_name(tmp_path, link):
    source = tmp_path / "in.csv"
    source.write_text("data")
    link(source, tmp_path / "out.csv")
    with pytest.raises(InputError, match="never replaced"):
        write_atomically(tmp_path / "out.csv", "new", inputs=[source])
    assert source.read_text() == "data"


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
