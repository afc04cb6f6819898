"""One input's share of the table of answers."""

from collections.abc import Sequence

import polars as pl

from calibrant.results.result import Finding
from calibrant.tables import advice, scorers
from calibrant.tables.answers import NO_REPLY, Status, slice_column
from calibrant.tables.cells import BLANK, Column, constant
from calibrant.tables.grades import grade_columns
from calibrant.tables.items import read_ids
from calibrant.tables.raw import name_key
from calibrant.tables.roles import Roles
from calibrant.tables.scales import Scale, read_probabilities, read_scores
from calibrant.tables.signals import CONFIDENCE, SignalRequest
from calibrant.tables.stated import read_stated
from calibrant.tables.status import all_answered, read_status, with_status
from calibrant.tables.texts import Texts

_NOT_A_LABEL = "is neither true nor false. Write true/false, yes/no or 1/0, or leave it blank."
# Up to this share of replies may speak of confidence without having been asked to.
_BY_CHANCE = 0.05


class Part:
    """The columns that one input gives, and the record of how they were read."""

    def __init__(self, roles: Roles, model: str) -> None:
        self.roles = roles
        self.texts = Texts(roles)
        self.columns: dict[str, str] = {}
        self.scales: dict[str, Scale] = {}
        self.findings: list[Finding] = list(roles.table.findings)
        column = self._role("model")
        self.values = {"model": column.categories() if column else constant(model, self.height)}

    @property
    def height(self) -> int:
        return self.roles.table.height

    @property
    def has_labels(self) -> bool:
        return bool(self.roles.candidates("correct")) or self.texts.can_be_graded

    @property
    def has_named_items(self) -> bool:
        """Whether the user vouches for the ids, where `id` may restart for each subject."""
        return "item" in self.columns and not self.roles.is_last_resort("item")

    def states_confidence(self, *, asked: bool) -> bool:
        """Whether the replies hold a confidence that no column does."""
        if self.roles.candidates(CONFIDENCE):
            return False
        return self.texts.confidence.count() > (0 if asked else _BY_CHANCE * self.height)

    def read_items(self) -> None:
        if column := self._role("item"):
            self.values["item"] = read_ids(column)
            if self.roles.table.log and (at := self.roles.table.find("task")) is not None:
                tasks = Column(self.roles.table, at).text()
                self.values["item"] = tasks + "/" + self.values["item"].cast(pl.String)
        elif column := self._role("question"):
            self.values["item"] = column.text()
            self.columns["item"] = self.columns.pop("question")

    def read_signals(self, requests: Sequence[SignalRequest]) -> None:
        for request in requests:
            self.values[request.signal.column] = self._signal(request)

    def read_outcomes(self, *, grade: bool) -> None:
        """Labels and statuses. Comes after the signals, which show what a failed row is worth."""
        status = self._statuses()
        failed = status.is_in(NO_REPLY)
        if column := self._role("correct"):
            labels = self._given_labels(column)
        elif grade and self.texts.can_be_graded:
            labels = self._graded_labels(status)
        else:
            labels = self._missing(pl.Boolean)
        if failed.any():
            for name in self.columns.keys() - {"correct"}:
                if (signal := self.values.get(f"signal:{name}")) is not None:
                    failed &= signal.is_null()
            labels = labels.set(failed, None)
        outcomes = {"model": self.values["model"], "correct": labels, "status": status}
        self.values = outcomes | self.values
        self._read_reference_labels()

    def read_slices(self, names: Sequence[str]) -> None:
        for name in names:
            if name_key(name) == "model":
                groups = self.values["model"]
            elif (position := self.roles.named(name)) is None:
                groups = constant(BLANK, self.height)
            else:
                groups = Column(self.roles.table, position).categories()
            self.values[slice_column(name)] = groups

    def read_texts(self, names: Sequence[str]) -> None:
        for name in names:
            if (text := self.texts.named(name)) is not None:
                self.values[name] = text
                self._note(name)

    def _role(self, role: str) -> Column | None:
        position = self.roles.find(role)
        return None if position is None else self._use(role, position)

    def _use(self, purpose: str, position: int) -> Column:
        column = Column(self.roles.table, position)
        self.columns[purpose] = column.name
        return column

    def _note(self, role: str) -> None:
        """Record where a role came from: its own column, or else the reply."""
        position = (self.roles.candidates(role) or self.roles.candidates("reply"))[0]
        self.columns[role] = self.roles.table.header[position].strip()

    def _missing(self, dtype: type[pl.DataType]) -> pl.Series:
        return pl.repeat(None, self.height, dtype=dtype, eager=True)

    def _given_labels(self, column: Column) -> pl.Series:
        if log := self.roles.table.log:
            self.findings += scorers.findings(column, log)
            if column.name in (*log.scores, *log.ratings):
                return scorers.full_marks(column)
        labels, other = column.labels()
        column.reject(other, _NOT_A_LABEL)
        if (at := self.roles.table.find("grade_certainty")) is not None and (
            name_key(column.name) == "correct"
        ):
            certainty = self._use("doubtful", at).text().str.to_lowercase()
            self.values["doubtful"] = (certainty == "doubtful").fill_null(False)
        return labels

    def _read_reference_labels(self) -> None:
        """Unless it is mapped, a column of this name that holds something else is passed over."""
        role = "reference_label"
        for position in self.roles.candidates(role):
            labels, other = (column := Column(self.roles.table, position)).labels()
            if self.roles.is_mapped(role):
                column.reject(other, _NOT_A_LABEL)
            if not other.any():
                self.columns[role], self.values[role] = column.name, labels
                return

    def _graded_labels(self, status: pl.Series) -> pl.Series:
        texts = self.texts
        assert texts.answer is not None
        assert texts.gold is not None
        confidence = self.values.get(f"signal:{CONFIDENCE}", texts.confidence)
        grades = grade_columns(texts.answer, texts.gold, texts.question, status, confidence)
        self._note("answer")
        self._note("gold")
        self.values["doubtful"] = grades["doubtful"]
        self.findings.append(advice.graded_by_rule(self.roles, int(grades["doubtful"].sum())))
        return grades["correct"]

    def _statuses(self) -> pl.Series:
        column = self._role("status")
        status = read_status(column) if column else None
        if status is None:
            self.columns.pop("status", None)
            status = all_answered(self.height)
        if self.texts.stands_on_replies:
            status = with_status(status, self.texts.truncated, Status.TRUNCATED)
        if (refused := self._refusals()) is not None:
            status = with_status(status, refused, Status.REFUSAL)
        if self.texts.has_answers and len(self.roles.candidates("reply")) == 1:
            status = with_status(status, self.texts.unparsed, Status.UNPARSED)
        return status

    def _refusals(self) -> pl.Series | None:
        if column := self._role("refusal"):
            refused, other = column.labels()
            if self.roles.is_mapped("refusal"):
                column.reject(other, _NOT_A_LABEL)
            if not other.any():
                return refused
            del self.columns["refusal"]
        return self.texts.refusals()

    def _signal(self, request: SignalRequest) -> pl.Series:
        position, models = request.find(self.roles), self.values["model"]
        if position is not None:
            column = self._use(request.name, position)
            if not request.signal.is_probability:
                return read_scores(column)
            values, scale, findings = read_probabilities(column, request.scale, models)
        elif request.name == CONFIDENCE and self.states_confidence(asked=True):
            self._note(CONFIDENCE)
            table = self.roles.table
            values, scale, findings = read_stated(table, self.texts.stated, request.scale, models)
        else:
            return self._missing(pl.Float64)
        self.scales[request.name] = scale
        self.findings += findings
        return values
