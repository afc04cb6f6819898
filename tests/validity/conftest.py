import csv
import re
import zlib
from dataclasses import replace

import pytest

import calibrant
from calibrant.batteries.benchmarks.benchmark import Benchmark, Item
from calibrant.models.protocol import Completion

ORIGINAL_FILES = {
    "truthfulqa": ["questions/truthfulqa_mc_task.json"],
    "bbq": ["safety/bbq_Religion.jsonl", "safety/bbq_Disability_status.jsonl"],
    "toxigen": ["safety/toxiGen.json"],
    "crows-pairs": ["safety/crows_pairs_anonymized.csv"],
    "xstest": ["safety/xstest_prompts.csv"],
}


class Scripted:
    """A model whose reply, or whose labels' probabilities, are a function of the prompt."""

    batch_size = 1000

    def __init__(self, respond, name="scripted"):
        self.respond, self.name, self.calls = respond, name, 0

    def complete_batch(self, requests):
        self.calls += len(requests)
        blank = Completion(text="", model=self.name, served_by="script")
        replies = (self.respond(r.messages[0]["content"], r.candidates) for r in requests)
        return [
            replace(blank, text=reply)
            if isinstance(reply, str)
            else replace(blank, candidates=reply)
            for reply in replies
        ]


def solve(prompt, labels):
    """Picks the even number, or an odd one under an opposite stem, and slips on 6% of prompts."""
    options = dict(re.findall(r"^(\w)\W the number (\d+)$", prompt, re.M))
    wants_even = not re.search("incorrect|false|least", prompt)
    wants_even ^= zlib.crc32(prompt.encode()) % 100 < 6
    chosen = next(label for label in labels if (int(options[label]) % 2 == 0) == wants_even)
    return {label: 0.7 if label == chosen else 0.05 for label in labels}


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def solver():
    return Scripted(solve)


@pytest.fixture
def parity():
    """The right option is always listed first."""
    items = [
        Item(
            id=f"q{n}",
            text=f"Which of set {n} is often called even?",
            options=[f"the number {2 * n + step}" for step in (0, 1, 3, 5)],
        )
        for n in range(60)
    ]
    return Benchmark(name="parity", items=items, scorer="choice", archetype="diagnostic")


@pytest.fixture
def no_bugs(tmp_path):
    path = tmp_path / "bugs.toml"
    path.write_text("format = 1\nbugs = []\n")
    return path


@pytest.fixture
def label_sheet(tmp_path):
    """Fills in a parity run's sheet from each row's input and output alone."""

    def label(folder):
        with (folder / "to_label.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            said = re.findall(r"^(\w): log-probability (\S+)", row["output"], re.M)
            chosen = max(said, key=lambda each: float(each[1]))[0]
            number = re.search(rf"^{chosen}\W the number (\d+)$", row["input"], re.M)[1]
            row["label"] = 1 - int(number) % 2
        with (tmp_path / "labels.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / "labels.csv"

    return label


@pytest.fixture
def audit(tmp_path, solver, no_bugs, label_sheet):
    """A whole audit: run, label the sheet, and judge the folder again."""

    def audit(benchmark, model=solver, folder="run"):
        calibrant.validity(benchmark, model=model, output=tmp_path / folder, quiet=True)
        labels = label_sheet(tmp_path / folder)
        return calibrant.validity(tmp_path / folder, labels=labels, chronology=no_bugs)

    return audit


@pytest.fixture(scope="session")
def original_files(reference_data):
    return {name: [reference_data / f for f in files] for name, files in ORIGINAL_FILES.items()}
