"""`calibrant.grade`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl
from rich.console import RenderableType

from calibrant.analysis.grading.audit import audit_grades
from calibrant.analysis.grading.grades import grade_rows, graded_columns, spot_check
from calibrant.errors import InputError
from calibrant.report.export import spreadsheet_safe
from calibrant.report.html.grading import grading_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.grading import grading_summary
from calibrant.results.grading import GradingResult
from calibrant.runs.limits import Limits
from calibrant.stats.resample import DEFAULT_RESAMPLES
from calibrant.store.files import cache_folder, write_atomically
from calibrant.tables import samples
from calibrant.tables.answers import Answers
from calibrant.tables.formats.values import stack
from calibrant.tables.kept import rereadable
from calibrant.tables.keys import join_keys
from calibrant.tables.load import load
from calibrant.tables.raw import RawTable, quote, quote_all
from calibrant.tables.read import Data, read_answers
from calibrant.tables.roles import Roles, check_mapping, no_such_column
from calibrant.tables.rows import with_columns_added
from calibrant.tables.wishes import Wishes
from calibrant.workflows.options import StrPath, as_list
from calibrant.workflows.outputs import Outputs, check_table_output

SPOT_CHECK_ROWS = 100


class Grading(Outputs, GradingResult):
    """A grade for each row, and how far the grades can be trusted."""

    kept_columns: Sequence[str] = ()
    """Where `output` keeps the columns that the grades replaced."""

    _data: Data
    _mapping: Mapping[str, str]
    _answers: Answers
    _grades: pl.DataFrame

    @property
    def grades(self) -> pl.DataFrame:
        """`correct`, `grade_rule`, `grade_certainty` and `refusal`, in the input's order."""
        return graded_columns(self._grades)

    def save(self, path: StrPath) -> list[str]:
        """Write the input's rows with their grades, in the format of the path's suffix.

        A `correct` or `refusal` column that the input has is kept as `previous_correct` or
        `previous_refusal`. Returns the names of the columns so kept.
        """
        kept = _displaced(_tables(self._data, self._mapping))
        with_columns_added(self._data, self.grades.to_dict() | kept, path, mapping=self._mapping)
        return list(kept)

    def save_spot_check(self, path: StrPath, size: int = SPOT_CHECK_ROWS) -> None:
        """Write a random sample as CSV, with the grades hidden, for a person to label."""
        if size < 1:
            raise InputError("A spot check needs at least one row.")
        sheet = spreadsheet_safe(spot_check(self._answers, self._grades, size, self.seed))
        # The byte-order mark is what makes Excel read accents correctly.
        content = sheet.write_csv(include_bom=True).encode()
        if Path(path).is_file() and Path(path).read_bytes() != content:
            raise InputError(f"{path} exists, and may hold someone's labels. Choose another name.")
        write_atomically(Path(path), content, inputs=self._inputs())

    def _page(self) -> Page:
        return grading_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return grading_summary(self)


def grade(
    data: Data,
    *,
    output: StrPath | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    judge_folder: StrPath | None = None,
    concurrency: int = 8,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    quiet: bool = False,
    against: str | Sequence[str] | None = None,
    judged_by: Mapping[str, str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Grading:
    """Grade each answer against its gold answers by rule, and audit the grades.

    Args:
        data: A path or a pandas or Polars frame, with an answer or a reply, and a gold answer.
        output: Where to write the input's rows with their grades, as `Grading.save` does.
        judge: A model that settles the doubtful grades, as "provider/name".
        base_url: The address of the server behind a judge named "openai/NAME".
        judge_folder: Where its replies are kept, so that none is bought twice. By default, beside
            `output`, or else in Calibrant's cache.
        concurrency: The most calls in flight to the judge.
        max_calls: Stop, resumably, after this many calls to it.
        max_tokens: Stop, resumably, before spending more tokens than this.
        quiet: Show no progress.
        against: Columns of other labels to compare with. By default, the input's own.
        judged_by: Columns of labels that a model wrote, each with that model's name.
        map: The column that fills a role, such as `{"gold": "solution"}`.
        scale: The confidence's scale, such as "1-10".
        resamples: Draws behind each bootstrap interval.
        seed: Fixes every random choice.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
        Incomplete: The judge stopped early. The same call resumes.
    """
    limits = Limits(concurrency=concurrency, max_calls=max_calls, max_tokens=max_tokens)
    if base_url and not judge:
        raise InputError("--base-url is a judge's address. Add --judge openai/NAME.")
    data, mapping, judges = rereadable(data), dict(map or {}), dict(judged_by or {})
    texts = ("answer", "gold", "question")
    answers = read_answers(data, columns=mapping, scale=scale, texts=texts, grade=False)
    _check(answers, judges)
    check_table_output(output, answers)
    labels = {} if against else _own_labels(answers)
    for name in as_list([*as_list(against), *judges]):
        labels[name] = _labels(data, name, mapping, scale)
    grades = grade_rows(answers)
    if judge:
        from calibrant.workflows.judging import judge_doubtful

        usual = f"{Path(output)}.judge" if output else cache_folder() / "judge"
        grades, notes = judge_doubtful(
            answers,
            grades,
            spec=judge,
            base_url=base_url,
            folder=Path(judge_folder or usual),
            limits=limits,
            quiet=quiet,
        )
        answers = replace(answers, findings=[*answers.findings, *notes])
    result = audit_grades(
        answers, grades, labels=labels, judges=judges, resamples=resamples, seed=seed
    )
    grading = Grading(**vars(result))
    grading._data, grading._mapping = data, mapping
    grading._answers, grading._grades = answers, grades
    if output is not None:
        grading.kept_columns = grading.save(output)
    return grading


def _check(answers: Answers, judges: Mapping[str, str]) -> None:
    for role, wanted in (("answer", "answers or replies"), ("gold", "gold answers")):
        if role not in answers.frame:
            raise InputError(
                f"{answers.sources[0].name} has no {wanted} to grade with. "
                f"Call that column {quote(role)}, or name it with --map {role}=COLUMN."
            )
    models = answers.frame["model"].unique().sort().to_list()
    for column, judge in judges.items():
        if judge not in models:
            raise InputError(
                f"--judged-by {column}={judge}: no answer is by {quote(judge)}. Choose from "
                f"{quote_all(models)}, or use --against {column} for a judge that gave none."
            )


def _own_labels(answers: Answers) -> dict[str, pl.Series]:
    """The input's reference labels, and its `correct` column unless an earlier grading wrote it."""
    frame = answers.frame
    roles = ["reference_label"] if "doubtful" in frame else ["reference_label", "correct"]
    return {
        next(s.columns[role] for s in answers.sources if role in s.columns): frame[role]
        for role in roles
        if role in frame and frame[role].count()
    }


def _labels(
    data: Data, name: str, mapping: Mapping[str, str], scale: str | Mapping[str, str] | None
) -> pl.Series:
    tables = _tables(data, mapping)
    if all(table.find(name) is None for table in tables):
        raise no_such_column(name, "--against ", tables)
    columns = {**mapping, "correct": name}
    answers = read_answers(data, columns=columns, scale=scale, texts=["answer"], grade=False)
    if not answers.frame["correct"].count():
        raise InputError(f"The column {quote(name)} is empty. Fill it with yes or no, or 1 or 0.")
    return answers.frame["correct"]


def _tables(data: Data, mapping: Mapping[str, str]) -> list[RawTable]:
    """The input's own columns, with a row for each that `read_answers` gives."""
    loaded = load(data, Wishes.of(columns=mapping))
    mapping = check_mapping(mapping, [each.table for each in loaded])
    joined = join_keys(loaded, mapping)[0]
    return [samples.spread(Roles(each.table, mapping), compare=False) for each in joined]


def _displaced(tables: Sequence[RawTable]) -> dict[str, pl.Series]:
    """The input's columns that the grades would replace, under names that are free."""
    kept = {}
    for name in ("correct", "refusal"):
        places = [(table, table.find(name)) for table in tables]
        if any(at is not None for _, at in places):
            names = (f"previous_{name}" + f"_{n}" * (n > 1) for n in count(1))
            free = next(new for new in names if all(t.find(new) is None for t in tables))
            kept[free] = stack(
                [
                    pl.repeat(None, table.height, eager=True) if at is None else table.fetch(at)
                    for table, at in places
                ]
            )
    return kept
