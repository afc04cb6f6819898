"""promptfoo's JSON and JSON Lines output."""

import json
from collections.abc import Iterator
from typing import Any

from calibrant.answers.logprobs import Token, mean_logprob, uncensored
from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.tables.answers import Status
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import records
from calibrant.tables.logs.records import Origin, Row, dig
from calibrant.tables.raw import Log, RawTable, name_key, quote_all
from calibrant.tables.roles import KNOWN_NAMES

_ALL = "assertions"
_PROVIDER_ERROR = 2
_NOT_ABOUT_THE_ANSWER = {"latency", "cost", "perplexity", "perplexity-score", "assert-set"}
_SIGNAL_ADVICE = f"{records.ASK_FOR_CONFIDENCE}, or run `promptfoo eval` with --repeat 5."
_LABEL_ADVICE = "Add assertions about the answer, or give a file of 'id' (its testIdx) and 'gold'."


def recognises(first: Row) -> bool:
    result = dig(_summary(first), "results", 0) or first
    keys = set(result) if isinstance(result, dict) else set()
    return keys >= {"provider", "success"} and not keys.isdisjoint(("prompt", "testIdx"))


def read(file: JsonFile, origin: Origin) -> RawTable:
    summary = _summary(file.first_object)
    word, results = "result", list(enumerate(summary.get("results") or (), 1))
    if not results:
        word, results = file.row_word, list(file.objects())
    rows = records.each_row(origin.name, word, results, _Results(results).row)
    kinds = list(dict.fromkeys(kind for _, result in results for kind, _ in _verdicts(result)))
    scores = dict.fromkeys([_ALL, *kinds] if len(kinds) > 1 else [_ALL])
    log = Log(
        roles={"correct": _ALL, "confidence": "scores.confidence"},
        scores=scores,
        signal_advice=_SIGNAL_ADVICE,
        label_advice=_LABEL_ADVICE,
    )
    findings = _findings(summary, [r for _, r in results], [r for _, r in rows], kinds, origin.name)
    return records.log_table(origin.name, word, rows, log, findings)


def _summary(first: Row) -> Row:
    return first["results"] if isinstance(first.get("results"), dict) else first


class _Results:
    def __init__(self, results: list[tuple[int, Row]]) -> None:
        prompts: dict[str, dict[str, None]] = {}
        for _, result in sorted(results, key=lambda each: each[1].get("promptIdx", 0)):
            prompts.setdefault(_provider(result), {})[_prompt(result)] = None
        self._prompts = {provider: list(each) for provider, each in prompts.items()}
        self._ids: dict[str, Any] = {}
        # With --repeat, each repeat of a test has a number of its own.
        for number, result in sorted(results, key=lambda each: each[1].get("testIdx", 0)):
            self._ids.setdefault(_test(result), result.get("testIdx", number))

    def row(self, result: Row) -> Row:
        model, variables = _provider(result), _variables(result)
        if len(prompts := self._prompts[model]) > 1:
            model = f"{model} (prompt {prompts.index(_prompt(result)) + 1})"
        output = dig(result, "response", "output")
        failed = result.get("failureReason") == _PROVIDER_ERROR or dig(result, "response", "error")
        status = (
            Status.TRUNCATED.value if dig(result, "response", "finishReason") == "length" else None
        )
        question = variables.get("question")
        row = {
            **records.extras(variables, "vars"),
            "model": model,
            "id": self._ids[_test(result)],
            "question": question if isinstance(question, str) else _json(variables or None),
            "reply": output if isinstance(output, str) else _json(output),
            "status": Status.PROVIDER_ERROR.value if failed else status,
        }
        row |= {f"scores.{name}": v for name, v in (result.get("namedScores") or {}).items()}
        verdicts = [] if failed else list(_verdicts(result))
        for kind, passed in (*verdicts, *((_ALL, passed) for _, passed in verdicts)):
            row[kind] = min(float(passed), row[kind] if isinstance(row.get(kind), float) else 1.0)
        # These come with no tokens, so the answer's cannot be told from the rest of the reply's.
        logprobs = dig(result, "response", "logProbs") or ()
        return row | {"logprob": mean_logprob([Token("", uncensored(p)) for p in logprobs])}


def _provider(result: Row) -> str:
    return str(dig(result, "provider", "label") or result["provider"]["id"])


def _prompt(result: Row) -> str:
    return str(result.get("promptId") or dig(result, "prompt", "label") or result.get("promptIdx"))


def _variables(result: Row) -> Row:
    variables = dig(result, "testCase", "vars") or result.get("vars") or {}
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _test(result: Row) -> str:
    variables = _variables(result)
    test = [variables, dig(result, "testCase", "assert")] if variables else result.get("testIdx")
    return json.dumps(test, sort_keys=True)


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def _verdicts(result: Row) -> Iterator[tuple[str, bool]]:
    """Each assertion about the answer, by its metric or else its type, and whether it passed."""
    for part in dig(result, "gradingResult", "componentResults") or ():
        assertion = part.get("assertion") or {}
        kind = assertion.get("type", "assert-set")
        name = assertion.get("metric") or kind
        about_answer = kind.removeprefix("not-") not in _NOT_ABOUT_THE_ANSWER
        if about_answer and assertion.get("weight") != 0 and name_key(name) != "confidence":
            yield f"{_ALL}.{name}" if name_key(name) in KNOWN_NAMES else name, bool(part["pass"])


def _findings(
    summary: Row, results: list[Row], rows: list[Row], kinds: list[str], name: str
) -> Iterator[Finding]:
    counts = [dig(summary, "stats", key) or 0 for key in ("successes", "failures", "errors")]
    total = sum(counts) if "stats" in summary else None
    yield from records.count_differs(name, len(rows), total, "Some results were not saved.")
    passed = counts[0] if "stats" in summary else sum(bool(r["success"]) for r in results)
    right = sum(row.get(_ALL) == 1 for row in rows)
    if kinds and right != passed:
        text = (
            f"In {name}, promptfoo passed {counted(passed, 'result')}, and {right:,} count as "
            f"right here: those that meet every assertion about the answer "
            f"({quote_all(kinds, 6)}), whatever their latency, cost or weighted score."
        )
        yield Finding(model=None, code="accuracy_differs", text=text)
