import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrant.errors import InputError
from calibrant.models.protocol import Completion, Request, Token
from calibrant.models.registry import open_model
from calibrant.runs.plan import Job, outcomes
from calibrant.store.journal import FILE_NAME, CannotWrite, Entry, Journal

VERSION_1 = Path(__file__).with_name("journal_v1")
TEXT = st.text(st.characters())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=5,
)


def entry(digest=b"1", **outcome):
    return Entry(digest, "model", "key", {"n": 1}, **outcome)


def test_a_version_1_journal_still_answers_the_plan_that_wrote_it():
    request = Request([{"role": "user", "content": "Norway's capital?"}], seed=0, logprobs=True)
    plan = [Job(open_model("ollama/fake"), key, request) for key in ("first", "second")]
    first, second = outcomes(plan, VERSION_1)
    assert Completion.from_json(first.result).tokens == (Token("Os", -0.25), Token("lo", None))
    assert second.error == "HTTP 400: Too long."
    assert [path.name for path in VERSION_1.iterdir()] == [FILE_NAME]


@given(JSON)
def test_any_json_comes_back_as_it_went_in(value):
    with Journal.reading(Path("no such folder")) as journal:
        journal.add([entry(result={"value": value})])
        assert list(journal) == [entry(result={"value": value})]


def test_a_result_replaces_an_error_and_is_never_replaced(tmp_path):
    folder = tmp_path / "a run? #1 100%"
    with Journal.writing(folder) as journal:
        assert journal.succeeded(b"1") is None
        journal.add([entry(error="busy")])
        assert journal.succeeded(b"1") is False
        journal.add([entry(result={}), entry(result={"n": 2}), entry(error="busy")])
    with Journal.reading(folder) as journal:
        assert list(journal) == [entry(result={})]


def test_a_full_disk_keeps_what_was_committed(tmp_path):
    with Journal.writing(tmp_path) as journal:
        journal.add([entry(result={})])
        journal._database.execute("PRAGMA max_page_count = 4")
        with pytest.raises(CannotWrite, match="disk is full"):
            journal.add([entry(b"2", result={}), entry(b"3", result={"text": "x" * 50_000})])
    with Journal.reading(tmp_path) as journal:
        assert list(journal) == [entry(result={})]


@pytest.mark.parametrize("opening", [Journal.reading, Journal.writing])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", "newer Calibrant"),
        ("PRAGMA application_id = 0", "not a Calibrant journal"),
        (None, "not a database"),
    ],
)
def test_any_other_file_is_refused_and_left_alone(tmp_path, opening, change, message):
    path = Path(shutil.copy(VERSION_1 / FILE_NAME, tmp_path))
    if change:
        with closing(sqlite3.connect(path)) as database:
            database.execute(change)
    else:
        path.write_text("My notes. " * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message), opening(tmp_path):
        pass
    assert path.read_bytes() == before
