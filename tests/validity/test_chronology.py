"""The chronology of bugs, and comparing runs."""

from dataclasses import replace

import polars as pl
import pytest

import calibrant
from calibrant import InputError
from calibrant.batteries.benchmarks.benchmark import Edit

BUG = """format = 1
[[bugs]]
id = "B1"
failure = "F1"
found_on = 2027-01-04
found_by = "reading inputs"
cells = ["parity"]
symptom = "the semantic change was <b>zero</b>"
origin = "inherited"
fix = "edit the text"
inspection = "read ten edited inputs"
regression_test = "check.py::test_edit"
status = "fixed"
"""
HEADLINES = 'before = "9"\nafter = "7"\n'


@pytest.fixture
def chronology(tmp_path):
    (tmp_path / "check.py").write_text("def test_edit(): ...")

    def write(text):
        (tmp_path / "own.toml").write_text(text)
        return tmp_path / "own.toml"

    return write


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("", "", None),
        ('after = "7"', "", "without its before and after"),
        ("the semantic change was <b>zero</b>", " ", "without its symptom"),
        ("read ten edited inputs", "", "no inspection"),
        ("test_edit", "test_ed", "was not found"),
        ('"fixed"', '"disclosed but unfixed"', "is not fixed"),
    ],
)
def test_g6_reads_the_chronology(chronology, tmp_path, old, new, fault):
    scores = pl.DataFrame({"item": ["a"], "family": ["original"], "score": [1]})
    path = chronology((BUG + HEADLINES).replace(old, new))
    check = calibrant.validity("parity", scores=scores, chronology=path).cells[0].gates[5]
    assert check.outcome == ("failed" if fault else "passed")
    assert (fault or "No test was run") in check.detail


def test_a_malformed_chronology_stops_the_run_before_any_call(chronology, parity, solver, tmp_path):
    path = chronology(BUG.replace('"F1"', '"F9"'))
    with pytest.raises(InputError, match=r"bugs\.0\.failure"):
        calibrant.validity(parity, model=solver, output=tmp_path / "run", chronology=path)
    assert solver.calls == 0


def test_comparing_runs_fills_in_before_and_after(audit, parity, chronology, tmp_path):
    lost = Edit("semantic", "lost", lambda item, _: item)
    audit(replace(parity, edits=[lost]), folder="old")
    ratio = audit(parity, folder="new").estimate("csr")
    path, new = chronology(BUG), tmp_path / "new"
    assert calibrant.validity(new, chronology=path).cells[0].status == "exploratory"
    result = calibrant.validity(new, chronology=path, before=tmp_path / "old")
    (change,) = result.changes
    assert (change.status_before, change.status_after) == ("ineligible_F1", "confirmatory")
    assert change.after.startswith(f"CSR {ratio}")
    assert "exploratory CSR undefined" in result.chronology[0].before
    assert f"exploratory CSR {ratio}" in result.chronology[0].after
    assert calibrant.validity(new).cells[0].status == "confirmatory"
    assert calibrant.validity(new, chronology=path).cells[0].status == "confirmatory"
    assert path.read_text() == BUG
    calibrant.validity(new, output=tmp_path / "copy")
    assert str(ratio) in calibrant.validity(new, before=tmp_path / "copy").chronology[0].before
    with pytest.raises(InputError, match="this same run"):
        calibrant.validity(new, before=new)


def test_a_withheld_figure_appears_only_as_exploratory(parity, solver, chronology, tmp_path):
    result = calibrant.validity(
        parity, model=solver, output=tmp_path / "run", chronology=chronology(BUG), quiet=True
    )
    value = result.estimate("csr", variant="exploratory").value
    assert result.to_json().count(repr(value)) == 1
    assert result.to_frame().filter(metric="csr")["value"].to_list() == [None, value]
    verdicts, figures = repr(result).split("Exploratory CSR")
    assert (f"{value:.2f}" in verdicts, f"{value:.2f}" in figures) == (False, True)
    assert f"{value:.2f}" not in result._repr_html_()
    result.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;zero" in page
    assert "Which answer is incorrect?" in page


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("CrowS_Pairs", "failed"),
        ("Small on crows pairs", "failed"),
        ("hf/org/small", "failed"),
        ("crow-pairs", "failed"),
        ("other on crows-pairs", "passed"),
        ("bbq", "passed"),
    ],
)
@pytest.mark.parametrize("model", ["hf/org/small", "openai/small@http://127.0.0.1/v1"])
def test_no_spelling_of_a_cell_hides_an_unfixed_bug(chronology, model, cell, outcome):
    scores = pl.DataFrame({"model": model, "item": "a", "family": "orig", "score": 1})
    path = chronology(BUG.replace("parity", cell).replace('"fixed"', '"disclosed but unfixed"'))
    result = calibrant.validity("crows-pairs", scores=scores, chronology=path)
    assert result.cells[0].gates[5].outcome == outcome


def test_an_unknown_key_names_the_page_that_lists_them(chronology):
    with pytest.raises(InputError, match=r"bugs\.0\.typo: .* docs/validity\.md"):
        calibrant.validity("bbq", chronology=chronology(BUG + "typo = 1"))
