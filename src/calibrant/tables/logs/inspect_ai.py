"""Inspect AI's `.eval` and `.json` logs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from calibrant.results.result import Finding
from calibrant.tables.answers import Status
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import records
from calibrant.tables.logs.archive import SIGNATURE, Archive, member_name
from calibrant.tables.logs.records import Origin, Row, dig
from calibrant.tables.raw import Log, RawTable, name_key, quote, quote_all
from calibrant.tables.roles import DEFAULT_SIGNALS, KNOWN_NAMES

_CREDIT = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_STOPS = {
    "max_tokens": Status.TRUNCATED.value,
    "model_length": Status.TRUNCATED.value,
    "content_filter": Status.REFUSAL.value,
}
_SIGNALS = {name_key(signal): signal for signal in DEFAULT_SIGNALS}
_FOLDER = r"(?s)(?P<folder>samples/.*_epoch_\d+)"
_SAMPLE = re.compile(rf"{_FOLDER}(?P<chunked>/sample)?\.json")
_ATTACHMENTS = re.compile(rf"{_FOLDER}/attachments/(?P<start>\d+)\.json")
_ATTACHMENT = "attachment://"
_SIGNAL_ADVICE = (
    f"{records.ASK_FOR_CONFIDENCE}, or run `inspect eval` with --logprobs or with --epochs 5."
)
_LABEL_ADVICE = "Run `inspect score` on it, or give a file of 'id' and 'gold' beside it."


def recognises(first: Row) -> bool:
    return all(dig(first, "eval", key) is not None for key in ("task", "model"))


def is_archive(content: bytes, name: str) -> bool:
    starts = ("_journal/", "header.json", "samples/")
    zipped = content.startswith(SIGNATURE) and member_name(content, 0).startswith(starts)
    return zipped or name.lower().endswith(".eval")


def read(file: JsonFile, origin: Origin) -> RawTable:
    header = file.first_object
    return _table(header, enumerate(header.get("samples") or (), 1), "sample", origin)


def read_archive(content: bytes, origin: Origin) -> RawTable:
    archive = Archive(content, origin.name)
    # A run that is under way, or was killed, has no header yet.
    started = "header.json" not in archive.members and "_journal/start.json" in archive.members
    header = archive.json("_journal/start.json" if started else "header.json")
    return _table(header, _stored_samples(archive), "member", origin)


def _stored_samples(archive: Archive) -> Iterator[tuple[str, Row]]:
    """Each sample is one member or, in a chunked log, a folder of them."""
    chunks: dict[str, list[int]] = defaultdict(list)
    for name in archive.members:
        if chunk := _ATTACHMENTS.fullmatch(name):
            chunks[chunk["folder"]].append(int(chunk["start"]))
    for name in archive.members:
        if not (stored := _SAMPLE.fullmatch(name)):
            continue
        sample, folder = archive.json(name), stored["folder"]
        if stored["chunked"]:
            sample["attachments"] = {
                str(number): text
                for start in chunks[folder]
                for number, text in enumerate(
                    archive.json(f"{folder}/attachments/{start}.json"), start
                )
            }
            if f"{folder}/metadata.json" in archive.members:
                sample["metadata"] = archive.json(f"{folder}/metadata.json")
        yield name, sample


def _table(header: Row, samples: Iterable[tuple[Any, Any]], word: str, origin: Origin) -> RawTable:
    run, reader = header["eval"], _Samples(header["eval"])
    rows = records.each_row(origin.name, word, samples, reader.row)
    # Samples are stored as they finish. Ids are numbers or text.
    rows.sort(key=lambda each: (str(each[1]["epoch"]), str(each[1]["id"]).rjust(20)))
    recorded = _recorded(header, reader.scores)
    headline = _score_name(dig(header, "results", "headline"), "score")
    declared = [dig(scorer, "name") for scorer in run.get("scorers") or ()]
    order = [s for s in (headline, *recorded, *declared, *reader.scores) if s in reader.scores]
    numbers = list(dict.fromkeys(order))
    label = records.choose_label(rows, numbers)
    seen = {name: {row.get(name) for _, row in rows} for name in numbers}
    # A score that only says right or wrong has seen the gold answer, so it can never be a signal.
    scores = [name for name in numbers if name in reader.verdicts or seen[name] <= {0, 1, None}]
    log = Log(
        roles={**reader.signals, **label},
        scores={name: recorded.get(name) for name in (*label.values(), *scores)},
        ratings=[name for name in numbers if name not in scores],
        signal_advice=_SIGNAL_ADVICE,
        label_advice=_LABEL_ADVICE,
        why_totals_differ=_why_totals_differ(header),
        attempt=(str(run["task_id"]), str(run.get("created") or ""))
        if run.get("task_id")
        else None,
    )
    return records.log_table(origin.name, word, rows, log, _findings(header, reader, rows, origin))


class _Samples:
    """Reads samples, and keeps track of the scores that they hold."""

    def __init__(self, run: Row) -> None:
        self._run = {"model": run["model"], "task": run["task"]}
        self.scores: dict[str, None] = {}
        self.verdicts: set[str] = set()
        self.signals: dict[str, str] = {}
        self.unreadable: dict[str, Any] = {}

    def row(self, sample: Row) -> Row:
        def whole(text: str | None) -> str | None:
            if text and text.startswith(_ATTACHMENT):
                text = sample["attachments"][text.removeprefix(_ATTACHMENT)]
            return text

        choice = dig(sample, "output", "choices", 0) or {}
        completion = dig(sample, "output", "completion")
        reply = whole(completion or records.text_of(dig(choice, "message", "content")))
        failed = sample.get("error") or dig(sample, "output", "error")
        status = (
            Status.PROVIDER_ERROR.value if failed else _STOPS.get(choice.get("stop_reason", ""))
        )
        scores = sample.get("scores") or {}
        row = {
            **self._run,
            "id": sample["id"],
            "epoch": sample.get("epoch", 1),
            "question": whole(records.last_question(sample.get("input"))),
            "gold": sample.get("target") or None,
            "reply": reply or None,
            "answer": _extracted(scores, reply),
            "status": status,
        }
        if not dig(choice, "message", "tool_calls"):
            row |= records.token_signals(dig(choice, "logprobs", "content"), reply)
        if len(choices := dig(sample, "output", "choices") or ()) > 1:
            row["samples"] = [whole(records.text_of(c["message"]["content"])) for c in choices[1:]]
        for scorer, score in scores.items():
            row |= self._scores(scorer, score)
        return row | {
            f"metadata.{key}" if key in self.scores else key: value
            for key, value in records.extras(sample.get("metadata"), "metadata").items()
        }

    def _scores(self, scorer: str, score: Row) -> Iterator[tuple[str, Any]]:
        value = score.get("value")
        if isinstance(value, list):
            value = {str(at): each for at, each in enumerate(value)}
        for key, each in value.items() if isinstance(value, dict) else [(None, value)]:
            name = _column(scorer, key)
            if signal := _SIGNALS.get(name_key(key or scorer)):
                self.signals.setdefault(signal, name)
                yield name, each
            else:
                yield name, self._credit(name, each)
        for key, each in (score.get("metadata") or {}).items():
            if signal := _SIGNALS.get(name_key(key)):
                self.signals.setdefault(signal, f"{scorer}.{key}")
                yield f"{scorer}.{key}", each

    def _credit(self, name: str, value: Any) -> float | None:
        self.scores[name] = None
        if isinstance(value, bool) or (isinstance(value, str) and value.lower() in _CREDIT):
            self.verdicts.add(name)
            return _CREDIT[str(value).lower()]
        try:
            return None if value is None or math.isnan(number := float(value)) else number
        except (TypeError, ValueError):
            self.unreadable.setdefault(name, value)
            return None


def _column(scorer: str, key: str | None) -> str:
    if key is not None:
        return f"{scorer}.{key}"
    return f"scores.{scorer}" if name_key(scorer) in KNOWN_NAMES else scorer


def _score_name(entry: Any, field: str) -> str | None:
    scorer, name = dig(entry, "scorer"), dig(entry, field)
    return _column(scorer, None if name in (None, scorer) else name) if scorer else None


def _extracted(scores: Row, reply: str | None) -> str | None:
    """A scorer's answer, unless it is only the reply over again, stated confidence and all."""
    answers = (s.get("answer") for name, s in scores.items() if name_key(name) not in _SIGNALS)
    answer = next(filter(None, answers), None)
    return answer if answer and reply and 2 * len(answer) <= len(reply) else None


def _recorded(header: Row, scores: Iterable[str]) -> dict[str, float | None]:
    """Each score's mean, as Inspect worked it out."""
    means: dict[str, float | None] = {}
    for entry in dig(header, "results", "scores") or ():
        name = _score_name(entry, "name")
        if name and name in scores and (name not in means or entry.get("reducer") == "mean"):
            found = (dig(entry, "metrics", metric, "value") for metric in ("accuracy", "mean"))
            means[name] = next((v for v in found if v is not None and not math.isnan(v)), None)
    return means


def _why_totals_differ(header: Row) -> str:
    config = dig(header, "eval", "config") or {}
    reducers = config.get("epochs_reducer") or ["mean"]
    if (config.get("epochs") or 1) > 1 and "mean" not in reducers:
        return f"Inspect reduced epochs by {quote_all(reducers)}; here each epoch is an answer."
    return "Samples may be missing from the log, or have failed in some of their epochs."


def _findings(
    header: Row, reader: _Samples, rows: list[tuple[Any, Row]], origin: Origin
) -> Iterator[Finding]:
    name, status = origin.name, header.get("status", "started")
    total = dig(header, "results", "total_samples")
    why = "The run may have stopped early, or not have logged them all."
    yield from records.count_differs(name, len(rows), total, why)
    if status != "success":
        text = (
            f"The run in {name} did not finish: its status is {quote(status)}. "
            "The samples that finished first may be the easier ones."
        )
        yield Finding(model=None, code="unfinished_run", text=text)
    for score, value in reader.unreadable.items():
        text = (
            f"In {name}, {quote(score)} has values such as {quote(value)} that are neither a "
            "grade nor a number. They count as missing."
        )
        yield Finding(model=None, code="unreadable_score", text=text)
