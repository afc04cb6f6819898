"""A command parses each file once, however often it looks at it."""

import pickle

import pytest

import calibrant
from calibrant.tables import load


@pytest.fixture
def parsed(monkeypatch):
    names, read_file = [], load.read_file

    def counting(content, name, *rest):
        names.append(name)
        return read_file(content, name, *rest)

    monkeypatch.setattr(load, "read_file", counting)
    return names


@pytest.mark.parametrize("command", ["audit", "certify", "metacognition"])
@pytest.mark.parametrize("given", ["a.csv", ""])
def test_a_file_is_parsed_once(tmp_path, parsed, command, given):
    (tmp_path / "a.csv").write_text("confidence,correct\n" + "0.9,1\n0.9,0\n0.6,1\n" * 20)
    getattr(calibrant, command)(tmp_path / given, resamples=100)
    assert parsed == [str(tmp_path / "a.csv")]


def test_grades_are_saved_with_the_rows_that_were_graded(tmp_path):
    source, graded = tmp_path / "a.csv", tmp_path / "graded.csv"
    source.write_text("answer,gold\nOslo,Oslo\nLima,Rome\n")
    result = calibrant.grade(source)
    assert pickle.loads(pickle.dumps(result)).estimates == result.estimates
    source.write_text("answer,gold\nLima,Rome\nOslo,Oslo\n")
    result.save(graded)
    assert graded.read_text().splitlines()[1].startswith("Oslo,Oslo,true")
