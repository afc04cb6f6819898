import csv
import io
import json
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrant.errors import InputError
from calibrant.tables.distinct import factorise
from calibrant.tables.read import read_answers

HEADER = ["item", "model", "answer", "confidence", "correct"]
ROWS = st.lists(
    st.tuples(
        st.none() | st.integers(0, 12),
        st.sampled_from(["a", "b", "é"]),
        st.text(',;"\t\n\r |aé0', max_size=8),
        st.none() | st.floats(0, 1),
        st.none() | st.booleans(),
    ),
    min_size=1,
    max_size=12,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def frame_of(rows):
    return pl.DataFrame(rows, HEADER, orient="row")


@given(ROWS, st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_what_the_csv_module_writes_is_read_back(folder, rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([HEADER, *rows])
    path = folder / "rows.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    read = read_answers(path).frame.select("model", "signal:confidence", "correct")
    assert read.rows() == [(row[1], row[3], row[4]) for row in rows]


@given(ROWS, st.randoms())
def test_neither_row_order_nor_format_changes_an_item_code(folder, rows, random):
    path = folder / "rows.jsonl"
    frame_of(random.sample(rows, len(rows))).cast({"item": pl.String}).write_ndjson(path)
    first, second = (read_answers(data).frame.drop("item") for data in (frame_of(rows), path))
    assert first.sort(pl.all()).equals(second.sort(pl.all()))


@given(st.lists(st.none() | st.text(max_size=2), min_size=1))
def test_factorising_loses_nothing(values):
    distinct, codes = factorise(pl.Series(values, dtype=pl.String))
    assert len(distinct) == len(set(values))
    assert distinct.gather(codes).to_list() == values


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("01,.%\ud800a", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(HEADER), inner),
    max_leaves=8,
)
RECORDS = st.lists(
    st.dictionaries(st.sampled_from([*HEADER, "status", "refusal"]), JSON), max_size=3
)
DAMAGED = st.one_of(
    st.binary(max_size=40),
    st.text('01.,"\n\r %\0', max_size=30).map(lambda text: f"confidence,correct\n{text}".encode()),
    (JSON | RECORDS).map(lambda value: json.dumps(value).encode()),
)


@given(DAMAGED, st.sampled_from(["csv", "json", "txt"]))
def test_any_file_gives_a_sound_table_or_an_input_error(folder, content, suffix):
    path = folder / f"any.{suffix}"
    path.write_bytes(content)
    with suppress(InputError):
        read = read_answers(path)
        assert read.frame.height == read.sources[0].rows > 0
        for signal in read.signals:
            assert read.frame[signal.column].is_between(0, 1).all()
