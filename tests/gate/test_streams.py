import gzip
import json
import threading

import openai
import pytest
from fake_server import HANG_UP, Stream
from gate_rig import BAD, DONE, GOOD, MESSAGES, TOOLS, call, chunk, fragments, function
from hypothesis import given
from hypothesis import strategies as st
from openai._streaming import SSEDecoder

from calibrant.gate.proxy.events import Decoder

ASKED = {"model": "fake", "messages": MESSAGES, "tools": TOOLS}
START, END = chunk({"role": "assistant"}), chunk({}, "tool_calls")
USAGE = {"prompt_tokens": 1, "completion_tokens": 2, "total_tokens": 3}


@pytest.fixture
def assembled(proxy, upstream, client_of):
    """As the SDK's own helper puts the stream together."""

    def assembled(*pieces):
        upstream.script(Stream(list(pieces)))
        with client_of(proxy).chat.completions.stream(
            model="fake", messages=MESSAGES, extra_body=ASKED
        ) as stream:
            return stream.get_final_completion()

    return assembled


def amounts(choice):
    return [json.loads(c.function.arguments)["amount"] for c in choice.message.tool_calls or ()]


def test_text_passes_at_once_even_between_the_pieces_of_a_call(proxy, upstream, client_of):
    gap, (first, *rest) = threading.Event(), fragments(GOOD)
    first["choices"][0]["delta"]["content"] = "b"
    pieces = [START, chunk({"content": "a"}, novel=1), first, *rest, chunk({"content": "c"})]
    upstream.script(Stream([*pieces, gap, END, DONE]))
    stream, early = client_of(proxy).chat.completions.create(**ASKED, stream=True), []
    while not early or early[-1].choices[0].delta.content != "c":
        early.append(next(stream))
    gap.set()
    deltas = [each.choices[0].delta for each in early]
    assert "".join(each.content or "" for each in deltas) == "abc"
    assert not any(each.tool_calls for each in deltas)
    assert early[1].novel == 1
    late = [made for each in stream for made in each.choices[0].delta.tool_calls or ()]
    assert [made.function.model_dump() for made in late] == [function(GOOD)]


def test_interleaved_calls_come_whole_with_their_signatures_and_usage(assembled):
    signed = {"google": {"thought_signature": "abc"}}
    pairs = zip(fragments(GOOD, extra_content=signed), fragments(80, index=1), strict=True)
    reply = assembled(START, *(p for pair in pairs for p in pair), END, chunk(usage=USAGE), DONE)
    (choice,) = reply.choices
    assert (amounts(choice), choice.finish_reason) == ([GOOD, 80], "tool_calls")
    assert (choice.message.tool_calls[0].extra_content, reply.usage.total_tokens) == (signed, 3)


def test_usage_that_rides_on_a_choice_still_comes_last(assembled):
    reply = assembled(START, *fragments(BAD), END, chunk({"content": ""}, usage=USAGE), DONE)
    assert reply.usage.total_tokens == 3


def test_each_choice_is_decided_apart(assembled):
    second = [chunk({"role": "assistant", "content": "Hm."}, index=1), *fragments(BAD, choice=1)]
    reply = assembled(START, *fragments(GOOD), END, *second, chunk({}, "tool_calls", 1), DONE)
    assert [(amounts(c), c.finish_reason) for c in reply.choices] == [
        ([GOOD], "tool_calls"),
        ([], "stop"),
    ]
    assert reply.choices[1].message.content.startswith("Hm.\n\n[Calibrant] The tool call was held")


def forms(amount):
    """Streams as servers other than OpenAI's send them, and whose last call has this amount."""
    whole = {"role": "assistant", "tool_calls": [call(GOOD, "a"), call(amount, "b")]}
    same_index = [chunk({"tool_calls": [each | {"index": 0}]}) for each in whole["tool_calls"]]
    repeating = fragments(amount)
    for piece in repeating:
        (part,) = piece["choices"][0]["delta"]["tool_calls"]
        part |= {"id": "x", "type": "function", "function": part["function"] | {"name": "pay"}}
    lines = json.dumps(chunk(whole, "tool_calls"), indent=1).encode().splitlines()
    return [
        [chunk(whole, "stop", usage=USAGE), DONE],
        [START, *same_index, END, DONE],
        [START, *repeating, END, DONE],
        [START, *fragments(amount), DONE],
        [START, *fragments(amount), END],
        [START, *fragments(GOOD), END, *fragments(amount, index=1), DONE],
        [b"\xef\xbb\xbf", *(b"data:%s\r" % line for line in lines), b"\r: ping\rdata: [DONE]"],
    ]


@pytest.mark.parametrize(("good", "bad"), list(zip(forms(80), forms(BAD), strict=True)))
def test_other_servers_forms(assembled, good, bad):
    assert amounts(assembled(*good).choices[0])[-1] == 80
    (held,) = assembled(*bad).choices
    assert (amounts(held), held.finish_reason) == ([], "stop")
    assert "was held" in held.message.content


@pytest.mark.parametrize(("amount", "passes"), [(GOOD, True), (BAD, False)])
def test_a_legacy_function_call_is_gated(assembled, amount, passes):
    pieces = [chunk({"function_call": {key: text}}) for key, text in function(amount).items()]
    (choice,) = assembled(START, *pieces, chunk({}, "function_call"), DONE).choices
    made = choice.message.function_call
    assert (made and made.model_dump()) == (function(amount) if passes else None)


@pytest.mark.parametrize(
    "pieces",
    [
        fragments(GOOD),
        [*fragments(GOOD), HANG_UP],
        [*fragments(GOOD), END, HANG_UP],
        [*fragments(GOOD), {"error": {"message": "Overloaded."}}, DONE],
        [*fragments(GOOD), b"data: {oops\n\n", END, DONE],
        [chunk({"tool_calls": ["pay"]}), END, DONE],
        [chunk({"tool_calls": [call(BAD)]}, index="0"), END, DONE],
        [{"choices": [{"message": {"tool_calls": [call(BAD)]}}]}, DONE],
        [b'data: {"choices":[{"delta":{"tool_calls":[%s]},"delta":{}}]}\n\n' % b'{"id":"amount"}'],
        [json.dumps({"choices": [{"message": {"tool_calls": [call(BAD)]}}]}).encode()],
    ],
)
def test_a_broken_stream_raises_and_gives_no_call(proxy, upstream, client_of, http, pieces):
    upstream.script(Stream([START, *pieces]))
    with pytest.raises(openai.APIError):
        list(client_of(proxy).chat.completions.create(**ASKED, stream=True))
    text = http.post(f"{proxy}/v1/chat/completions", json=ASKED | {"stream": True}).text
    assert "amount" not in text
    assert "tool_calls" not in text


def test_nothing_passes_after_the_end_or_in_a_comment(proxy, upstream, http):
    late = json.dumps(chunk({"tool_calls": [call(BAD)]})).encode()
    upstream.script(Stream([START, b": %s\n\n" % late, DONE, b"data: %s\n\n" % late]))
    assert "amount" not in http.post(f"{proxy}/v1/chat/completions", json=ASKED).text


def test_a_compressed_stream_under_another_type_is_gated(proxy, upstream, client_of):
    body = b"data: %s\n\n" % json.dumps(chunk({"tool_calls": [call(BAD)]}, "stop")).encode()
    headers = {"content-type": "text/plain", "content-encoding": "gzip"}
    upstream.script(Stream([gzip.compress(body + DONE)], headers))
    stream = client_of(proxy).chat.completions.create(**ASKED, stream=True)
    deltas = [each.choices[0].delta for each in stream]
    assert not any(each.tool_calls for each in deltas)
    assert any("was held" in (each.content or "") for each in deltas)


@given(st.lists(st.text(), max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_events_agree_with_the_sdks_decoder_wherever_the_bytes_are_split(texts, end, size):
    sent = (f"data: {json.dumps(text, ensure_ascii=False)}{end}{end}" for text in texts)
    body = "".join(sent).encode()
    decoder, pieces = Decoder(), (body[at : at + size] for at in range(0, len(body), size))
    relayed = (bytes(event) for piece in pieces for event in decoder.feed(piece))
    assert [event.json() for event in SSEDecoder().iter_bytes(relayed)] == texts
