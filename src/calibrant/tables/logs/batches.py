"""Results of OpenAI's and Anthropic's batch APIs, and the requests that they answer."""

from typing import Any

from calibrant.errors import InputError
from calibrant.tables.answers import Status
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import records
from calibrant.tables.logs.records import Origin, Row, dig
from calibrant.tables.raw import Log, RawTable, quote

_STOPS = {
    "length": Status.TRUNCATED.value,
    "max_tokens": Status.TRUNCATED.value,
    "max_output_tokens": Status.TRUNCATED.value,
    "model_context_window_exceeded": Status.TRUNCATED.value,
    "content_filter": Status.REFUSAL.value,
    "refusal": Status.REFUSAL.value,
}
_FAILED = {"status": Status.PROVIDER_ERROR.value}
_LABEL_ADVICE = (
    "Give a second file with the columns 'custom_id' and 'gold' (or 'correct'), "
    "as in `calibrant audit results.jsonl gold.csv`."
)


def recognises(first: Row) -> bool:
    if "custom_id" not in first:
        return _is_saved_batch(first)
    from_openai = dig(first, "response", "status_code") is not None or (
        "response" in first and first["response"] is None and isinstance(first.get("error"), dict)
    )
    return from_openai or dig(first, "response", "body") is not None or _is_anthropic(first)


def recognises_requests(first: Row) -> bool:
    return "custom_id" in first and bool(dig(_request(first), "model"))


def read(file: JsonFile, origin: Origin) -> RawTable:
    first, name = file.first_object, origin.name
    word, lines, advice = file.row_word, file.objects(), _LABEL_ADVICE
    if _is_saved_batch(first):
        word, advice = "result", f"{advice} Its ids are the results' positions, from 1."
        lines = ((n, {"custom_id": n, "response": r}) for n, r in enumerate(first["results"], 1))
    rows = records.each_row(name, word, lines, _row)
    _check_once_each(rows, name, word)
    models = {row["model"] for _, row in rows if row.get("model")}
    if len(models) == 1:  # a failed request does not say which model it was for
        rows = [(place, row | {"model": next(iter(models))}) for place, row in rows]
    logprobs = "" if _is_anthropic(first) else ", or set `logprobs` in each request"
    log = Log(signal_advice=f"{records.ASK_FOR_CONFIDENCE}{logprobs}.", label_advice=advice)
    total = dig(first, "batch", "request_counts", "total")
    findings = records.count_differs(name, len(rows), total, "Some results were not saved.")
    return records.log_table(name, word, rows, log, findings)


def read_requests(file: JsonFile, origin: Origin) -> RawTable:
    def row(line: Row) -> Row:
        request = _request(line)
        asked = request.get("messages") or request.get("input") or request.get("prompt")
        return {"custom_id": line["custom_id"], "question": records.last_question(asked)}

    rows = records.each_row(origin.name, file.row_word, file.objects(), row)
    return records.log_table(origin.name, file.row_word, rows, Log(requests_only=True))


def _is_saved_batch(first: Row) -> bool:
    """A batch kept in one file with its responses, in order, as the R package ellmer does."""
    return dig(first, "batch", "object") == "batch" and isinstance(first.get("results"), list)


def _is_anthropic(line: Row) -> bool:
    return dig(line, "result", "type") in ("succeeded", "errored", "canceled", "expired")


def _request(line: Row) -> Any:
    return line.get("body") or line.get("params")


def _check_once_each(rows: list[tuple[Any, Row]], name: str, word: str) -> None:
    seen = set()
    for place, row in rows:
        if row.get("reply") is None:
            continue
        if (key := (row.get("model"), row["custom_id"], row.get("response_id"))) in seen and key[2]:
            raise InputError(
                f"{name}, {word} {place} repeats the result for {quote(row['custom_id'])}. "
                "Keep one copy."
            )
        seen.add(key)


def _row(line: Row) -> Row:
    row = {"custom_id": line["custom_id"]}
    if "result" in line:
        return row | _anthropic(line["result"])
    body = dig(line["response"], "body")
    if not body or body.get("error") or dig(line, "response", "status_code") not in (None, 200):
        return row | _FAILED
    row |= {"model": body.get("model"), "response_id": body.get("id")}
    return row | (_chat(body["choices"]) if "choices" in body else _response(body))


def _anthropic(result: Row) -> Row:
    if result["type"] != "succeeded":
        return dict(_FAILED)
    message = result["message"]
    return {
        "model": message.get("model"),
        "response_id": message.get("id"),
        "reply": records.text_of(message["content"]),
        "status": _STOPS.get(message.get("stop_reason")),
    }


def _chat(choices: list[Row]) -> Row:
    def text(choice: Row) -> str | None:
        return records.text_of(dig(choice, "message", "content")) or choice.get("text")

    first = choices[0]
    if refusal := dig(first, "message", "refusal"):
        return {"reply": refusal, "status": Status.REFUSAL.value}
    row = {
        "reply": text(first),
        "status": _STOPS.get(first.get("finish_reason", "")),
        "samples": [text(choice) for choice in choices[1:]] or None,
    }
    if dig(first, "message", "tool_calls"):
        return row
    return row | records.token_signals(dig(first, "logprobs", "content"), text(first))


def _response(body: Row) -> Row:
    messages = [item for item in body["output"] if item["type"] == "message"]
    blocks = messages[-1]["content"] if messages else []
    if refusal := next((block["refusal"] for block in blocks if block["type"] == "refusal"), None):
        return {"reply": refusal, "status": Status.REFUSAL.value}
    texts = [block for block in blocks if block["type"] == "output_text"]
    reply = "".join(block["text"] for block in texts) or None
    row = {"reply": reply, "status": _STOPS.get(dig(body, "incomplete_details", "reason"))}
    if any(item["type"] == "function_call" for item in body["output"]):
        return row
    tokens = [token for block in texts for token in block.get("logprobs") or ()]
    return row | records.token_signals(tokens, reply)
