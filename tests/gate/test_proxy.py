import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_server import HANG_UP, Reply, Stream, chat, failure
from gate_rig import (
    AS_REVIEWER,
    BAD,
    GOOD,
    MESSAGES,
    PATIENCE,
    TOOLS,
    call,
    function,
    policy,
    serving,
)

ASKED = {"model": "fake", "messages": MESSAGES, "tools": TOOLS}
CUSTOM = {"id": "c", "type": "custom", "custom": {"name": "shell", "input": "ls"}}


def calling(*calls, content=None):
    return chat(content, finish="tool_calls", tool_calls=list(calls))


def raw(body, status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Stream([body], {"content-type": "application/json", **headers}, status)


@pytest.fixture
def through(proxy, upstream, http):
    def through(reply, **asked):
        upstream.script(reply)
        return http.post(f"{proxy}/v1/chat/completions", json=ASKED | asked)

    return through


@pytest.mark.parametrize("reply", [chat("Hello.", tool_calls=[]), calling(call(GOOD, extra=[1]))])
def test_what_is_not_held_passes_byte_for_byte(through, upstream, reply):
    body = json.dumps(reply | {"novel": "é"}, indent=3, ensure_ascii=False).encode()
    got = through(raw(body, x_request_id="r7", access_control_allow_origin="*"), novel={"a": 1})
    assert (got.content, got.headers["x-request-id"]) == (body, "r7")
    assert "access-control-allow-origin" not in got.headers
    assert upstream.calls[-1].body == ASKED | {"novel": {"a": 1}}


def test_a_held_call_becomes_a_plain_message(proxy, upstream, client_of):
    upstream.script(calling(call(GOOD), call(BAD, "call_2"), content="Paying."))
    (choice,) = client_of(proxy).chat.completions.create(**ASKED).choices
    assert (choice.message.tool_calls, choice.finish_reason) == (None, "stop")
    assert choice.message.content.startswith("Paying.\n\n[Calibrant] The tool call was held")
    assert "below the threshold. Least trusted: pay#2.amount." in choice.message.content
    assert choice.calibrant["score"] == 0.13
    assert upstream.calls[-1].headers["authorization"] == "Bearer sk-the-agents-own-key"


def test_each_choice_is_decided_apart(through):
    reply = calling(call(GOOD))
    reply["choices"] += [calling(call(BAD))["choices"][0], chat("No call.")["choices"][0]]
    messages = [choice["message"] for choice in through(reply).json()["choices"]]
    assert [each.get("tool_calls") for each in messages] == [[call(GOOD)], None, None]


@pytest.mark.parametrize(("amount", "passes"), [(GOOD, True), (BAD, False)])
def test_a_legacy_function_call_is_gated(through, amount, passes):
    reply = chat(None, finish="function_call", function_call=function(amount))
    got = through(reply, tools=None, functions=[TOOLS[0]["function"]]).json()
    assert ("function_call" in got["choices"][0]["message"]) == passes


@pytest.mark.parametrize(
    ("reply", "asked"),
    [
        (calling(CUSTOM), {}),
        (calling(call(GOOD), CUSTOM), {}),
        (calling(call(GOOD, custom=CUSTOM["custom"])), {}),
        (calling(call(GOOD), call(BAD, type="text")), {}),
        (calling(call(GOOD), "pay(13)"), {}),
        (chat(None, tool_calls=[call(GOOD)], function_call=function(BAD)), {}),
        (chat(None, finish="length", tool_calls=[call(BAD)]), {}),
        (chat(None, function_call="pay"), {}),
        (chat(None, function_call={"name": "pay", "parameters": {"amount": BAD}}), {}),
        (calling(call(GOOD)), {"tools": None}),
        (calling(call(GOOD)), {"messages": "Pay."}),
        (calling(call(GOOD)), {"messages": [{"role": "narrator"}]}),
        (calling(call(BAD)), {"stream": True}),
        (raw(gzip.compress(json.dumps(calling(call(BAD))).encode()), content_encoding="gzip"), {}),
        (raw(json.dumps(calling(call(BAD))).replace("tool_", r"tool\u005f").encode()), {}),
    ],
)
def test_held_however_it_comes(through, reply, asked):
    message = through(reply, **asked).json()["choices"][0]["message"]
    assert message.keys() == {"role", "content"}
    assert "was held" in message["content"]


def test_a_custom_tool_on_offer_or_in_the_history_does_not_stop_scoring(through):
    earlier = [{"role": "assistant", "tool_calls": [CUSTOM]}, {"role": "tool", "content": "a.txt"}]
    tools = [*TOOLS, {"type": "custom", "custom": {"name": "shell"}}]
    reply = calling(call(GOOD))
    assert through(reply, tools=tools, messages=MESSAGES + earlier).json() == reply


BODY = json.dumps(calling(call(BAD))).encode()


@pytest.mark.parametrize(
    "reply",
    [
        raw(BODY[:-1]),
        raw(BODY + BODY),
        raw(b"[%s]" % BODY),
        raw(BODY.decode().encode("utf-16")),
        raw(gzip.compress(BODY)),
        raw(BODY, content_encoding="gzip"),
        raw(BODY[:-1] + b', "choices": []}'),
        raw(BODY.replace(b'"message"', b'"delta"')),
        raw(BODY.replace(b'"tool_calls":', b'"Tool_Calls":')),
        raw(b"[" * 100_000),
        Stream([BODY[:-9], HANG_UP], {"content-type": "application/json"}),
        {"choices": {"0": calling(call(BAD))["choices"][0]}},
        chat(None, tool_calls=call(BAD)),
        chat([{"type": "tool_use", "name": "pay", "input": {"amount": BAD}}]),
        {"output": [{"type": "function_call", **function(BAD)}]},
        Reply(500, calling(call(BAD))),
        Reply(307, "", {"location": "/v1/elsewhere"}),
        HANG_UP,
    ],
)
def test_a_reply_that_cannot_be_read_is_withheld(through, upstream, reply):
    before, got = len(upstream.calls), through(reply)
    assert (got.status_code, got.json().keys()) == (502, {"error"})
    assert "amount" not in got.text
    assert len(upstream.calls) == before + 1


@pytest.mark.parametrize(
    "reply",
    [
        failure(429, headers={"retry-after": "7"}, code="insufficient_quota"),
        failure(400, input={"messages": [{"tool_calls": [call(BAD)]}]}),
        failure(200),
        Reply(503, "<html>Down</html>"),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_errors_pass_unchanged(through, reply, stream):
    got = through(reply, stream=stream)
    body = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
    assert (got.status_code, got.text) == (reply.status, body)
    assert reply.headers.items() <= got.headers.items()


@pytest.mark.parametrize(
    "line",
    [
        "POST /v1/responses",
        "POST /v1/messages",
        "POST /v1/completions",
        "POST /v1/batches",
        "GET /v1/files/f/content",
        "GET /v1/chat/completions",
        "GET /v1/chat/completions/chatcmpl-1",
        "PUT /v1/chat/completions",
        "POST /v1/chat/completions/",
        "POST /v1/models/x",
        "GET /v1/models/%2e%2e/chat/completions",
        "GET /v1/models/..%252fchat%252fcompletions",
    ],
)
def test_other_operations_never_reach_the_upstream(proxy, upstream, http, line):
    before, (method, path) = len(upstream.calls), line.split()
    got = http.request(method, proxy + path, json=ASKED)
    assert got.status_code in (404, 405)
    assert got.json()["error"]["message"]
    assert len(upstream.calls) == before


def test_models_can_be_listed(proxy, upstream, client_of):
    upstream.script({"object": "list", "data": [{"id": "fake"}]})
    assert [model.id for model in client_of(proxy).models.list()] == ["fake"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("review", ["approved", "rejected"])
def test_the_request_waits_for_a_reviewer(open_gate, upstream, http, first_held, review, stream):
    chunk = {"choices": [{"delta": {"tool_calls": [call(BAD)]}, "finish_reason": "tool_calls"}]}
    upstream.script(Stream([chunk]) if stream else calling(call(BAD)))
    with (
        serving(open_gate(policy()), upstream.url, wait=PATIENCE) as url,
        ThreadPoolExecutor() as pool,
    ):
        asking = pool.submit(http.post, f"{url}/v1/chat/completions", json=ASKED)
        address = f"{url}/v1/reviews/{first_held(url)['id']}"
        assert not asking.done()
        http.post(address, json={"review": review}, headers=AS_REVIEWER)
        text = asking.result().text
    assert ("call_1" in text) == (review == "approved") != ("A reviewer rejected it" in text)


def test_feedback_reaches_the_model_with_the_result_even_after_a_restart(
    open_gate, upstream, client_of
):
    upstream.script(calling(call(BAD)), "Done.")
    with open_gate() as gate, serving(gate, upstream.url, feedback=True) as url:
        made = client_of(url).chat.completions.create(**ASKED).choices[0].message
    result = {"role": "tool", "tool_call_id": "call_1", "content": "paid"}
    unseen = {"role": "assistant", "tool_calls": [call(GOOD)]}
    with serving(open_gate(), upstream.url, feedback=True) as url:
        messages = [*MESSAGES, made, result, unseen, result]
        client_of(url).chat.completions.create(**ASKED | {"messages": messages})
    sent = upstream.calls[-1].body["messages"]
    assert sent[2]["content"].startswith("paid\n\n[Calibrant: an independent check scored this")
    assert "0.13" in sent[2]["content"]
    assert sent[4] == result
