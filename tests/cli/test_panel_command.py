import json

import pytest


@pytest.fixture
def files(tmp_path):
    """A file for each of three models, which are wrong in different ways on different items."""
    for name, wrong, step in [("a", "B", 7), ("b", "C", 5), ("c", "D", 3)]:
        rows = [f"{i},A,true,90" if i % step else f"{i},{wrong},false,90" for i in range(105)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,answer,correct,confidence", *rows]))
    return ["a.csv", "b.csv", "c.csv"]


def auroc_of_agreement(done):
    assert done.returncode == 0, done.stderr
    plain = {"metric": "auroc", "signal": "agreement", "model": None, "variant": None}
    estimates = json.loads(done.stdout)["estimates"]
    (found,) = [e for e in estimates if plain.items() <= e.items() and not e["versus"]]
    return found["value"]


def test_what_it_writes_goes_straight_into_audit(run, files, tmp_path):
    done = run("panel", *files, "-o", "out.csv", "--json", "--csv", "all.csv", "--figures", "figs")
    assert auroc_of_agreement(done) == auroc_of_agreement(run("audit", "out.csv", "--json")) > 0.9
    assert (tmp_path / "figs/error-correlation.svg").stat().st_size > 1000


def test_members_can_be_repeated(run, files):
    apart = run("panel", *files, "--members", "a", "--members", "b,c", "--json")
    assert auroc_of_agreement(apart) == auroc_of_agreement(run("panel", *files, "--json"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "a.csv"], "is an input"),
        (["-o", "x.csv", "--csv", "x.csv"], "its own file"),
        (["--cost", "a=cheap"], "plain number"),
    ],
)
def test_bad_options_exit_2_and_change_nothing(run, files, tmp_path, options, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("panel", *files, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
