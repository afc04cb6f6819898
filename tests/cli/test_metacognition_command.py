import json

import pytest

COUNTS = ["--nr-s1", "52 32 35 37 26 12 4 2", "--nr-s2", "[2, 5, 15, 22, 33, 38, 40, 45]"]


def test_counts_on_the_command_line(run):
    done = run("metacognition", *COUNTS, "--json")
    found = {m["metric"]: m for m in json.loads(done.stdout)["estimates"] if not m["variant"]}
    values = [found[metric]["value"] for metric in ("d_prime", "meta_d", "m_ratio")]
    assert values == pytest.approx([1.535, 1.634, 1.064], abs=5e-4)
    assert found["meta_i"]["low"] > 0


def test_a_file_with_a_median_split(run, tmp_path):
    counts = {0: [60, 30, 15, 5], 1: [10, 40, 55, 65]}
    rows = [f"{at},{y}" for y, ns in counts.items() for at, n in enumerate(ns) for _ in range(n)]
    (tmp_path / "a.csv").write_text("\n".join(["bin,correct", *rows]))
    done = run("metacognition", "a.csv", "--signal", "bin", "--median-split")
    assert done.returncode == 0
    assert "for replication only" in done.stdout
    assert "undefined" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(COUNTS[:2], "--nr-s2 too"), (["--nr-s1", "1,,2", *COUNTS[2:]], "write the counts")],
)
def test_bad_counts_exit_2(run, arguments, message):
    done = run("metacognition", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
