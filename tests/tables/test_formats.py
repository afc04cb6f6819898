"""However a table is saved, it reads as the clean file does, or the error names the cause."""

import gzip
import hashlib
import io
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from calibrant.tables import limits
from calibrant.tables.load import load
from calibrant.tables.read import read_answers

HEADER = ["item", "model", "domain", "answer", "confidence", "correct"]
ROWS = [
    ["007", "zoë", "law", "None", 0.85, True],
    ["7", "zoë", "café", 'a, "b"\nc', 0.3, False],
    ["007", "abe", "NA", "NA", None, True],
    ["08", "abe", None, "x", 0.123456789012, None],
]
EXPECTED = {
    "model": ["zoë", "zoë", "abe", "abe"],
    "correct": [True, False, True, None],
    "status": ["answered"] * 4,
    "signal:confidence": [0.85, 0.3, None, 0.123456789012],
    "by:domain": ["law", "café", "NA", "(blank)"],
    "item": ["007", "7", "007", "08"],
    "item_code": [0, 2, 0, 1],
}
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")
RECORDS = FRAME.to_dicts()
PANDAS = pd.DataFrame(RECORDS)
CSV = FRAME.write_csv()
TOP, BODY = CSV.split("\n", 1)
LINES = FRAME.write_ndjson()


def table(data):
    return read_answers(data, by=["domain"]).frame.to_dict(as_series=False)


def replacing(column, values):
    return FRAME.with_columns(pl.Series(column, values)).write_csv()


def workbook(sheets, *, corner=(0, 0)):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return content.getvalue()


def parquet(frame):
    content = io.BytesIO()
    frame.write_parquet(content)
    return content.getvalue()


SAVED = {
    "clean.csv": CSV,
    "semicolons.csv": FRAME.write_csv(separator=";", decimal_comma=True),
    "quoted decimal commas.csv": FRAME.write_csv(decimal_comma=True),
    "tabs.tsv": FRAME.write_csv(separator="\t"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.txt": FRAME.write_csv(separator="\t").encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "crlf.CSV": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "title.csv": "Results, final\nModel,zoë\n\n" + CSV,
    "sep.csv": "sep=;\n" + FRAME.write_csv(separator=";"),
    "empty rows.csv": f"\n{TOP}\n\n,,,,,\n{BODY}  \n\n",
    "empty columns.csv": FRAME.select(pl.lit(None).alias(""), pl.all()).write_csv(),
    "header case.csv": " Item ,MODEL, Domain,Answer,Stated Confidence ,Is Correct\n" + BODY,
    "header again.csv": CSV.replace("08,", TOP + "\n08,"),
    "padded.csv": FRAME.write_csv(quote_style="always").replace('","', '", "'),
    "stray quote.csv": CSV.replace("None", '5" nail').replace(",x,", ',6" nail,'),
    "trailing separator.csv": CSV.replace("true\n", "true,\n"),
    "index.csv": PANDAS.to_csv(),
    "words.csv": replacing("correct", ["yes", " Incorrect", "C", "NA"]),
    "numbers.csv": replacing("correct", ["1.0", "0", "TRUE", "null"]),
    "percent.csv": replacing("confidence", ["85%", "30\xa0%", "n/a", "12.3456789012 %"]),
    "hundred.csv": replacing("confidence", [85.0, 30.0, float("nan"), 12.3456789012]),
    "run[1]*.csv": CSV,
    "array.json": json.dumps(RECORDS, indent=1),
    "utf16.json": json.dumps(RECORDS).encode("utf-16"),
    "wrapped.json": json.dumps({"model": "x", "runs": [{"seed": 1}], "results": RECORDS}),
    "columns.json": json.dumps(FRAME.to_dict(as_series=False)),
    "pandas.json": PANDAS.to_json(double_precision=15),
    "lines.jsonl": LINES.replace("\n", "\r\n\r\n"),
    "lines.json": LINES,
    "mixed types.jsonl": LINES.replace("0.85", '"0.85"').replace("false", "0"),
    "absent keys.jsonl": LINES.replace('"confidence":null,', ""),
    "run[1].parquet": parquet(FRAME),
    "categories.parquet": parquet(FRAME.cast({"model": pl.Categorical, "item": pl.Categorical})),
    "plain.xlsx": workbook({"Data": [HEADER, *ROWS]}),
    "notes.xlsx": workbook({"Notes": [["Model"], ["Hi"]], "Empty": [], "Data": [HEADER, *ROWS]}),
    "title.xlsx": workbook({"Data": [["Title"], [], HEADER, [], *ROWS]}, corner=(2, 1)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_table(name, save):
    assert table(save(SAVED[name], name)) == EXPECTED


@pytest.mark.parametrize("name", ["windows.csv", "utf16.json", "run[1].parquet", "plain.xlsx"])
def test_standard_input_takes_any_format(name, save, monkeypatch):
    with save(SAVED[name], name).open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert table("-") == EXPECTED


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.lazy(), PANDAS, PANDAS.convert_dtypes(), PANDAS.astype("category")],
    ids=["polars", "lazy", "pandas", "nullable", "categories"],
)
def test_frames(frame):
    assert table(frame) == EXPECTED


def test_a_named_pandas_index_is_a_column():
    assert table(PANDAS.set_index(["model", "item"])) == EXPECTED


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
from calibrant.tables.read import read_answers
assert "pandas" not in sys.modules and "fastexcel" not in sys.modules
import pandas as pd
frame = pd.DataFrame({"model": ["a", None], "confidence": [0.3, None], "correct": [True, None]})
print(read_answers(frame.astype({"confidence": "Float32"})).frame.rows())
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == "[('a', True, 'answered', 0.3), ('(blank)', None, 'answered', None)]\n"


def test_utf8_that_looks_unlikely_is_still_utf8(save):
    frame = read_answers(save("model,correct\nabeÀdµec e,1\neacdb 日dab,0\n")).frame
    assert frame["model"].to_list() == ["abeÀdµec e", "eacdb 日dab"]


def test_a_long_file_with_line_breaks_in_cells_loses_no_row(save):
    rows = 60_000
    text = "item,answer,correct\n" + "".join(
        f'{n},"a\n\n""b""\nlong enough",1\n' for n in range(rows)
    )
    assert read_answers(save(text)).frame["item"].to_list() == list(map(str, range(rows)))


def test_the_loader_leaves_rows_and_fields_alone(save):
    (csv,) = load(save("id,Answer,,answer\n007, None ,x,1.0\n"))
    assert csv.table.header == ["id", "Answer", "", "answer"]
    assert [csv.table.fetch(at).item() for at in range(4)] == ["007", " None ", "x", "1.0"]
    records = [{"id": 1, "tags": {"a": [1, "b"]}}, {"id": "2"}]
    (lines,) = load(save("\n".join(map(json.dumps, records)), "a.jsonl"))
    assert list(lines.table.records()) == records


def test_the_source_says_how_it_was_read(save):
    path = save("qid,conf,Is Correct\n1,85,1\n")
    (source,) = read_answers(path).sources
    assert (source.path, source.rows, source.scales) == (path, 1, {"confidence": "0-100"})
    assert source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert source.columns == {"item": "qid", "confidence": "conf", "correct": "Is Correct"}


def test_a_frames_checksum_covers_the_columns_in_use():
    def checksum(frame):
        return read_answers(frame).sources[0].sha256

    assert checksum(FRAME) == checksum(FRAME.drop("answer")) != checksum(FRAME.reverse())


GOOD = '{"confidence": 0.5, "correct": true}\n'
BROKEN = {
    "empty.csv": (" \n", "is empty"),
    "no header.csv": ("\n" * 200 + "correct\n1\n", "no header"),
    "one line.csv": ("x" * 2_000_000, "line of their own"),
    "header.csv": ("confidence,correct\n", "no rows"),
    "header.xlsx": (workbook({"A": [HEADER]}), "no rows"),
    "none.json": ("[]", "no rows"),
    "long row.csv": ("confidence,correct\n.5,1\n0,5,1\n", "row 3 has 3 cells"),
    "short row.csv": ("model,confidence,correct\na,.5,1\n.5,1\n", "row 3 has 2 cells"),
    "open quote.csv": ('correct,answer\n1,a\n1,"b\n0,c\n', "row 3: a quote"),
    "two open quotes.csv": ('correct,answer\n1,"a\n0,"b"\n1,"c\n0,"d"\n', "row 2: a quote"),
    "stacked.csv": ("conf,correct\n.5,1\nconf,correct,model\n.5,1,a\n", "row 3 has 3 cells"),
    "twice.csv": ("confidence,correct,confidence\n.1,1,.2\n", "Rename or remove"),
    "row number.csv": ("Title\n\nconfidence,correct\n\n.5,1\n.5,P\n", "row 6, column 'correct'"),
    "row number.xlsx": (workbook({"A": [HEADER, [], [*ROWS[0][:5], "P"]]}, corner=(2, 1)), "row 5"),
    "row number.jsonl": (GOOD + "\n" + GOOD.replace("true", "0.5"), "line 3, column 'correct'"),
    "cut.jsonl": (GOOD + GOOD[:18] + "\n" + GOOD, "line 2 is not valid JSON"),
    "scalar.jsonl": (GOOD + "3\n", "line 2 is not an object"),
    "list.jsonl": (GOOD + GOOD.replace("0.5", "[0.5]"), "line 2, column 'confidence'"),
    "tables.json": (json.dumps({"a": RECORDS, "b": RECORDS}), "several tables: 'a', 'b'"),
    "uneven.json": ('{"confidence": [0.1, 0.2], "correct": [true]}', "differ in length"),
    "deep.json": ("[" * 100_000, "levels of nesting"),
    "deep.jsonl": (GOOD + '{"a": ' + "[" * 150 + "]" * 150 + "}", "line 2 is over the limit"),
    "sheets.xlsx": (workbook({"A": [HEADER, *ROWS], "B": [HEADER, *ROWS]}), "'A', 'B'"),
    "far cell.xlsx": (workbook({"A": [HEADER]}, corner=(1_000_000, 16_000)), "stray cells"),
    "cut.xlsx": (SAVED["plain.xlsx"][:900], "Save it again"),
    "cut.parquet": (parquet(FRAME)[:-20], "not a whole Parquet file"),
    "packed.csv.gz": (gzip.compress(CSV.encode()), "unpacked"),
    "no mark.csv": (CSV.encode("utf-16-le"), "Save it as UTF-8"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_with_its_cause(name, save, refusal):
    content, cause = BROKEN[name]
    message = refusal(save(content, name))
    assert name in message
    assert cause in message


def test_inputs_that_are_not_tables(save, refusal, tmp_path):
    path = save(CSV)
    (tmp_path / "link.csv").symlink_to(path)
    assert "given twice" in refusal([path, tmp_path / "link.csv"])
    assert "Cannot read" in refusal(tmp_path / "*.csv")
    assert "nothing to read" in refusal([])
    assert "Cannot read a dict" in refusal(RECORDS)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("MAX_FILE_BYTES", "clean.csv"),
        ("MAX_ROWS", "clean.csv"),
        ("MAX_ROWS", "lines.jsonl"),
        ("MAX_ROWS", "run[1].parquet"),
        ("MAX_COLUMNS", "clean.csv"),
        ("MAX_CELLS", "array.json"),
        ("MAX_CELL_BYTES", "array.json"),
        ("MAX_WORKBOOK_BYTES", "plain.xlsx"),
    ],
)
def test_limits(limit, name, save, refusal, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    assert "over the limit of 3 " in refusal(save(SAVED[name], name))


def test_the_atlas_reads_as_pandas_reads_it(reference_data):
    path = reference_data / "atlas" / "trials.csv"
    frame, expected = read_answers(path).frame, pd.read_csv(path)
    assert frame["signal:confidence"].to_list() == [value / 100 for value in expected.confidence]
    assert frame["correct"].to_list() == expected.is_correct.tolist()
    assert frame["model"].to_list() == expected.model.tolist()
