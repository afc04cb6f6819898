"""lm-evaluation-harness: `samples_<task>_<time>.jsonl`, beside `results_<time>.json`."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from calibrant.answers.logprobs import mean_of_present, softmax
from calibrant.results.result import Finding
from calibrant.results.wording import percent
from calibrant.tables import limits
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import records
from calibrant.tables.logs.records import Origin, Row, dig
from calibrant.tables.raw import Log, RawTable, name_key, quote

Rows = list[tuple[Any, Row]]

FILTERS_APART = "filters_apart"

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)"
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl")
_RESULTS = re.compile(rf".+_{_TIME}\.json")
_NOT_METRICS = {"doc_id", "target", "filter"}
_QUESTIONS = ("question", "problem", "query", "Question", "prompt", "ctx", "goal", "sentence")
_BY_LENGTH = ("acc_norm", "acc_bytes")
_CUT_SHORT = "The samples file may have been cut short."
_SIGNAL_ADVICE = (
    f"{records.ASK_FOR_CONFIDENCE}, set `repeats` in the task to sample several answers, or use "
    "a multiple-choice form of the task, whose choice probabilities are logged."
)


def recognises(first: Row) -> bool:
    is_results = "results" in first and "configs" in first and "versions" in first
    return is_results or ("doc_id" in first and "filtered_resps" in first)


def samples_beside(path: Path) -> list[Path]:
    """The samples files that a results file sums up; none for any other file."""
    results = _RESULTS.fullmatch(path.name)
    return sorted(path.parent.glob(f"samples_*_{results['time']}.jsonl")) if results else []


def read(file: JsonFile, origin: Origin) -> RawTable:
    if "doc_id" not in file.first_object:
        advice = "Run lm-eval with --log_samples, and keep its samples files beside this one."
        return records.log_table(origin.name, "line", [], Log(empty_advice=advice))
    run = _Run.beside(origin.path)
    filters: dict[str, Rows] = defaultdict(list)
    for place, line in records.each_row(origin.name, "line", file.objects(), _checked):
        filters[line["filter"]].append((place, line))

    asked = _choice(filters, origin.wishes.label)
    chosen, metric = asked or (next(iter(filters)), None)
    numbers = [(place, _metrics(line)) for place, line in filters[chosen]]
    metrics = list(filter(run.is_credit, dict.fromkeys(m for _, row in numbers for m in row)))
    metric = metric or records.choose_label(numbers, metrics).get("correct")
    # The label's column takes the name by which the user asked for it, which may be a filter's.
    columns = {m: (asked and m == metric and origin.wishes.label) or m for m in metrics}
    apart = "filter" in origin.wishes.by and len(filters) > 1

    def row(line: Row) -> Row:
        scores = _metrics(line)
        return {
            **records.extras(line.get("doc"), "doc"),
            "model": f"{run.model} ({line['filter']})" if apart else run.model,
            "task": run.task,
            "filter": line["filter"],
            **_row(line, metric, run.delimiter),
            **{column: scores.get(m) for m, column in columns.items()},
        }

    lines = [line for each in filters.values() for line in each] if apart else filters[chosen]
    log = Log(
        roles={"correct": columns[metric]} if metric in columns else {},
        scores={name: None if apart else run.mean(m, chosen) for m, name in columns.items()},
        signal_advice=_SIGNAL_ADVICE,
        label_advice="None of its metrics is a score from 0 to 1 for each answer.",
        why_totals_differ=_CUT_SHORT,
    )
    findings = run.check_count(origin.name, len(filters[chosen]))
    if metric and len(filters) > 1 and not apart:
        findings.append(_other_filters(filters, chosen, metric, origin.name))
    if apart:
        text = "Each filter is listed as a model. They score the same replies, so are not pooled."
        findings.append(Finding(model=None, code=FILTERS_APART, text=text))
    rows = records.each_row(origin.name, "line", lines, row)
    return records.log_table(origin.name, "line", rows, log, findings)


class _Run(NamedTuple):
    """What the results file says of one task."""

    model: str
    task: str | None
    results: Row

    @classmethod
    def beside(cls, samples: Path | None) -> "_Run":
        named = _SAMPLES.fullmatch(samples.name) if samples else None
        if samples is None or named is None:
            return cls(samples.stem if samples else "model", None, {})
        results = _results(samples, named["time"])
        # lm-eval names the folder after the model.
        model = results.get("model_name") or samples.absolute().parent.name
        return cls(model, named["task"], results)

    @property
    def delimiter(self) -> str:
        delimiter = self._about("configs", "target_delimiter")
        return " " if delimiter is None else str(delimiter)

    def is_credit(self, metric: str) -> bool:
        return self._about("higher_is_better", metric) is not False

    def mean(self, metric: str, filter_: str) -> float | None:
        return _number(self._about("results", f"{metric},{filter_}"))

    def check_count(self, name: str, found: int) -> list[Finding]:
        if self.results:
            recorded = self._about("n-samples", "effective")
            return records.count_differs(name, found, recorded, _CUT_SHORT)
        text = (
            f"No results file is beside {name}, so its totals are unchecked and its model's name "
            "comes from its path."
        )
        return [Finding(model=None, code="no_totals", text=text)]

    def _about(self, section: str, key: str) -> Any:
        return dig(self.results, section, self.task or "", key)


def _results(samples: Path, time: str) -> Row:
    for path in sorted(samples.parent.glob(f"*_{time}.json")):
        fix = "It is not an lm-eval results file."
        limits.check_limit(str(path), path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", fix)
        return JsonFile(path.read_bytes(), str(path)).first_object
    return {}


def _checked(line: Row) -> Row:
    for key in ("doc_id", "filtered_resps"):
        if key not in line:
            raise KeyError(key)
    return {"filter": "none"} | line


def _metrics(line: Row) -> dict[str, float | None]:
    names = line.get("metrics") or [key for key in line if key not in _NOT_METRICS]
    return {name: _number(line[name]) for name in names if isinstance(line.get(name), int | float)}


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def _choice(filters: dict[str, Rows], label: str | None) -> tuple[str, str | None] | None:
    """The filter and metric that `--map correct=` names: either one, or "metric,filter"."""
    for name, lines in filters.items():
        options: dict[str, str | None] = {name: None}
        for metric in _metrics(lines[0][1]):
            options |= {metric: metric, f"{metric},{name}": metric}
        for option, chosen in options.items():
            if label and name_key(option) == name_key(label):
                return name, chosen
    return None


def _other_filters(filters: dict[str, Rows], chosen: str, metric: str, name: str) -> Finding:
    def mean(lines: Rows) -> str:
        value = mean_of_present(_metrics(line).get(metric) for _, line in lines).value
        return "no score" if value is None else f"{percent(value, 1)} of {len(lines):,}"

    each = ", ".join(f"{quote(filter_)} {mean(lines)}" for filter_, lines in filters.items())
    other = next(filter_ for filter_ in filters if filter_ != chosen)
    text = (
        f"Each reply in {name} is scored under several filters ({each}), and {quote(chosen)} is "
        f"used. Choose another with --map correct={other}; `calibrant audit --by filter` shows "
        "them all."
    )
    return Finding(model=None, code="several_filters", text=text)


def _row(line: Row, metric: str | None, delimiter: str) -> Row:
    doc, target, extracted = line.get("doc"), line.get("target"), line["filtered_resps"]
    question = next((text for key in _QUESTIONS if isinstance(text := dig(doc, key), str)), None)
    question = question or (json.dumps(doc, ensure_ascii=False) if doc else None)
    row = {"id": line["doc_id"], "question": question, "gold": target}
    replies = dig(line, "resps", 0)
    if isinstance(dig(replies, 0), str):
        answer = dig(extracted, 0, 0) or extracted[0]
        is_extract = isinstance(answer, str) and answer.strip() not in (
            "[invalid]",
            replies[0].strip(),
        )
        return row | {
            "reply": replies[0],
            "answer": answer if is_extract else None,
            "samples": replies[1:] or None,
        }
    if len(extracted) < 2:
        return row  # one log-likelihood is that of the gold answer, and would leak the label
    return row | _multiple_choice(line, metric, delimiter)


def _multiple_choice(line: Row, metric: str | None, delimiter: str) -> Row:
    """The choice that the metric picks, and its probability under the same normalisation."""
    scores = [float(each[0]) for each in line["filtered_resps"]]
    # A log may be shared without its prompts. Only normalising by length needs them.
    has_texts = "arguments" in line or metric in _BY_LENGTH
    choices = list(_choices(line["arguments"], delimiter)) if has_texts else []
    if "acc_mutual_info" in line:  # the second half are the same choices with no question
        half = len(scores) // 2
        scores, alone, choices = scores[:half], scores[half:], choices[:half]
        if metric == "acc_mutual_info":
            scores = [score - other for score, other in zip(scores, alone, strict=True)]
    if metric in _BY_LENGTH:
        lengths = [len(c if metric == "acc_norm" else c.encode()) for c in choices]
        scores = [s / n if n else -math.inf for s, n in zip(scores, lengths, strict=True)]
    if any(map(math.isnan, scores)) or max(scores) == -math.inf:
        return {}
    best, target = scores.index(max(scores)), str(line.get("target"))
    if not choices:
        return {"choice_probability": softmax(scores)[best]}
    is_position = target.isdecimal() and int(target) < len(choices)
    if is_position and target in choices:  # the harness's own verdict shows which it is
        is_position = (best == int(target)) == (line.get(metric or "") == 1)
    return {
        "gold": choices[int(target)] if is_position else target,
        "answer": choices[best],
        "choice_probability": softmax(scores)[best],
    }


def _choices(arguments: Any, delimiter: str) -> Iterator[str]:
    requests: Sequence[Sequence[str]] = (
        [(each["arg_0"], each["arg_1"]) for each in arguments.values()]
        if isinstance(arguments, dict)
        else arguments
    )
    endings = [ending for _, ending in requests]
    if len(set(endings)) == 1:  # as in Winogrande, where the choices are what comes before
        return (context for context, _ in requests)
    added = delimiter if all(ending.startswith(delimiter) for ending in endings) else ""
    return (ending.removeprefix(added) for ending in endings)
