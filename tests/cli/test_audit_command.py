import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from rich.console import Console

import calibrant

EXAMPLE = Path(__file__).parents[2] / "examples" / "smollm2_answers.csv"


def test_every_output_shows_the_same_result(run, tmp_path):
    done = run("audit", EXAMPLE, "--by", "domain", "--json", "--csv", "e.csv", "--report", "r.html")
    result = calibrant.audit(EXAMPLE, by="domain")
    assert done.returncode == 0
    assert json.loads(done.stdout) == json.loads(result.to_json())
    assert pl.read_csv(tmp_path / "e.csv", schema=result.to_frame().schema).equals(
        result.to_frame()
    )
    for verdict in result.verdicts:
        assert verdict.summary in (tmp_path / "r.html").read_text(encoding="utf-8")
        assert verdict.summary in repr(result)
        assert verdict.summary in result._repr_html_()


def printed(*arguments, **options):
    command = [sys.executable, "-m", "calibrant", "audit", *arguments]
    return subprocess.check_output(command, encoding="utf-8", **options)


def test_standard_input():
    shown = printed("-", input="confidence,is_correct\n90,yes\n40,no\n")
    assert "correct = is_correct" in shown
    assert "confidence on 0-100" in shown


def test_threads_change_nothing():
    names = ["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
    one, four = (printed(EXAMPLE, "--json", env=os.environ | dict.fromkeys(names, n)) for n in "14")
    assert one == four != ""


def test_requirements_use_the_cautious_end(run):
    weakest = calibrant.audit(EXAMPLE).estimate("auroc", model="SmolLM2-135M", signal="confidence")
    met = run("audit", EXAMPLE, "--require", f"auroc>={weakest.low - 0.001}")
    unmet = run("audit", EXAMPLE, "--require", f"auroc>={weakest.low + 0.001}")
    assert weakest.low + 0.001 < weakest.value
    assert (met.returncode, unmet.returncode) == (0, 1)
    assert "✗ SmolLM2-135M: auroc >=" in unmet.stdout


@pytest.mark.parametrize(
    ("requirement", "passed"),
    [("accuracy>=90%", True), ("ece<=0.01", False), ("auroc>=0", False), ("brier<0.1", True)],
)
def test_an_undefined_figure_meets_no_requirement(requirement, passed):
    rows = pl.DataFrame({"confidence": [0.96] * 50, "correct": [1] * 50})
    assert calibrant.audit(rows, require=requirement).passed is passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-error", "5"], "5%"),
        (["--require", "auroc"], "in quotes"),
        (["--require", "auc>0.7"], "auroc"),
        (["--require", "ece<5"], "% sign"),
        (["--map", "correct"], "NAME=VALUE"),
        (["--by", "domian"], "domain"),
        (["--versus", "nobody"], "--versus nobody"),
        (["--report", "missing/r.html"], "create the folder"),
        (["--csv", "./answers.csv"], "never replaced"),
        (["--csv", "out", "--report", "out"], "its own file"),
        (["--figures", "out", "--report", "out"], "its own file"),
        (["--figures", "answers.csv"], "needs a folder"),
        (["--report", "--json"], "Give a file name"),
        (["--report", "r.pdf"], "name it r.html"),
        (["--csv", "e.xlsx"], "name it e.csv"),
    ],
)
def test_bad_usage_exits_2_with_one_message(run, tmp_path, options, message):
    shutil.copy(EXAMPLE, tmp_path / "answers.csv")
    done = run("audit", "answers.csv", *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EXAMPLE.read_bytes()]


@pytest.mark.parametrize("start", ["audit --csv", "audit --report", "certify --max-error 30% -o"])
def test_an_input_taken_for_an_output_is_kept(run, tmp_path, start):
    """As happens with `audit --csv *.csv`."""
    first = Path(shutil.copy(EXAMPLE, tmp_path))
    assert run(*start.split(), first, EXAMPLE).returncode == 2
    assert first.read_bytes() == EXAMPLE.read_bytes()


def test_its_own_outputs_are_replaced(run):
    for seed in "01":
        assert run("audit", EXAMPLE, "--csv", "e.csv", "--seed", seed).returncode == 0


def test_users_text_stays_text(tmp_path):
    names = ["=1+1", "[bold red]x[/]", "a\x1b[2Jb", "@SUM(A1)"]
    rows = pl.DataFrame({"model": names * 2, "confidence": [0.9] * 8, "correct": [1, 0] * 4})
    result = calibrant.audit(rows)
    assert "[bold red]x[/]" in repr(result)
    assert "a\\x1b[2Jb" in repr(result)
    result.save_csv(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        cells = {row[column] for row in csv.DictReader(file) for column in ("model", "versus")}
    assert cells == {"", "'=1+1", "'@SUM(A1)", *names[1:3]}


def test_a_narrow_terminal_keeps_a_model_to_a_line():
    console = Console(width=80, color_system=None)
    with console.capture() as screen:
        console.print(result := calibrant.audit(EXAMPLE))
    lines = screen.get().splitlines()
    for verdict in result.verdicts:
        summary = verdict.summary.removeprefix("about ")
        assert any(verdict.model in line and summary in line for line in lines)


@pytest.mark.parametrize(
    ("module", "unneeded"),
    [
        ("cli", {"numpy", "polars", "scipy", "rich"}),
        ("workflows.audit", {"jinja2", "scipy.stats", "scipy.optimize", "pandas"}),
    ],
)
def test_starting_loads_nothing_that_is_not_needed(module, unneeded):
    code = f"import sys, calibrant.{module}; print({unneeded} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_missing_scores_cannot_flatter_a_requirement():
    scores = [0.9, 0.1] * 50 + [None] * 900
    rows = pl.DataFrame({"confidence": scores, "correct": [1, 0] * 500})
    assert calibrant.audit(rows.drop_nulls(), require="auroc>=0.8").passed
    assert not calibrant.audit(rows, require="auroc>=0.8").passed


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("- --csv in.csv < in.csv", 2),
        ("in.csv --require 'accuracy>=0.01' | true", 0),
        ("in.csv --require 'accuracy>=0.99' | true", 1),
    ],
)
def test_redirections_keep_the_input_and_the_exit_code(tmp_path, rest, status):
    shutil.copy(EXAMPLE, tmp_path / "in.csv")
    line = f'"$0" -m calibrant audit {rest}'
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line, sys.executable], cwd=tmp_path)
    assert done.returncode == status
    assert (tmp_path / "in.csv").read_bytes() == EXAMPLE.read_bytes()
