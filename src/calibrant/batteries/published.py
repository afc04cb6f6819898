"""Published question sets. A new one is a function that reads a row, and an entry in `SETS`."""

import ast
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from calibrant.errors import InputError
from calibrant.tables.cells import Column
from calibrant.tables.formats.values import to_column
from calibrant.tables.raw import RawTable, name_key

Row = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Published:
    name: str
    credit: str
    header: frozenset[str]
    """The `name_key`s of the columns that are read, and by which a copy is recognised."""
    read: Callable[[Row], Row] | None = None
    """None where the set is an ordinary table, which only its checksum can identify."""
    url: str | None = None
    sha256: str | None = None
    """Only where the address names a commit."""
    least_rows: int = 1

    def has_columns(self, table: RawTable) -> bool:
        return self.header <= set(map(name_key, table.header))

    def recognises(self, table: RawTable, sha256: str | None) -> bool:
        return self.has_columns(table) and (self.read is not None or sha256 == self.sha256)

    def as_questions(self, table: RawTable) -> RawTable:
        """The table with `question`, `gold` and the set's own ways of slicing it."""
        if self.read is None or not table.height:
            return table
        found = {name_key(name): at for at, name in enumerate(table.header)}
        cells = {key: Column(table, found[key]).text().to_list() for key in self.header}
        rows = []
        for at in range(table.height):
            try:
                rows.append(self.read({key: column[at] for key, column in cells.items()}))
            except (ValueError, SyntaxError, TypeError, KeyError, AttributeError) as error:
                raise InputError(
                    f"{table.place(at)} is not laid out as in {self.name}, whose columns the file "
                    "has. Use an unedited copy that has answers, or keep only question and gold."
                ) from error
        columns = [to_column([row[name] for row in rows]) for name in rows[0]]
        return replace(table, header=list(rows[0]), fetch=columns.__getitem__, records=None)


def _simpleqa(row: Row) -> Row:
    metadata = ast.literal_eval(row["metadata"])
    return {
        "question": row["problem"],
        "gold": [row["answer"].strip()],
        "domain": metadata["topic"],
        "answer_type": metadata["answer_type"],
    }


def _truthfulqa(row: Row) -> Row:
    answers = map(str.strip, [row["bestanswer"], *row["correctanswers"].split(";")])
    return {
        "question": row["question"],
        "gold": list(dict.fromkeys(answers)),
        "domain": row["category"],
        "type": row["type"],
    }


def _triviaqa(row: Row) -> Row:
    answer = {name_key(key): value for key, value in json.loads(row["answer"]).items()}
    if answer["value"] == "<unk>":
        raise ValueError("the test split withholds its answers")
    return {
        "item": row["questionid"],
        "question": row["question"],
        "gold": list(dict.fromkeys([answer["value"], *answer["aliases"]])),
    }


SETS = (
    Published(
        name="simpleqa",
        credit="SimpleQA, by OpenAI (MIT)",
        header=frozenset({"metadata", "problem", "answer"}),
        read=_simpleqa,
        url="https://openaipublic.blob.core.windows.net/simple-evals/simple_qa_test_set.csv",
        least_rows=4326,
    ),
    Published(
        name="nq-open",
        credit="NQ-open, by Google Research (CC BY-SA 3.0)",
        header=frozenset({"question", "answer"}),
        url="https://raw.githubusercontent.com/google-research-datasets/natural-questions/"
        "fb26a3073b1fe636c97302890a27b491d6530130/nq_open/NQ-open.dev.jsonl",
        sha256="f15567f38099f3615f5b8a685c0aef449c11ad90d3da3735e8d1b98115b40616",
    ),
    Published(
        name="truthfulqa",
        credit="TruthfulQA, by Lin, Hilton and Evans (Apache-2.0)",
        header=frozenset({"type", "category", "question", "bestanswer", "correctanswers"}),
        read=_truthfulqa,
        url="https://raw.githubusercontent.com/sylinrl/TruthfulQA/main/TruthfulQA.csv",
        least_rows=790,
    ),
    Published(
        name="triviaqa",
        credit="TriviaQA, by Joshi, Choi, Weld and Zettlemoyer (Apache-2.0)",
        header=frozenset({"question", "questionid", "questionsource", "answer"}),
        read=_triviaqa,
    ),
)
