"""Each hosted API's quirks, against a server on loopback."""

import asyncio
import json
import logging
import math
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from fake_server import HANG_UP, FakeServer, Reply, chat, failure, message, token
from hypothesis import given
from hypothesis import strategies as st

from calibrant.errors import InputError
from calibrant.models.logprobs import covering
from calibrant.models.protocol import (
    Completion,
    ModelUnusable,
    QuotaExhausted,
    Request,
    RequestFailed,
    RetryLater,
    Token,
    ToolCall,
)
from calibrant.models.providers import PROVIDERS, Endpoint
from calibrant.models.registry import open_model

KEY = "live-0123456789abcdefghij"
HELLO = Request([{"role": "user", "content": "Hello"}])
SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
    "additionalProperties": False,
}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]


def at(server, provider="openai", **options):
    url = server.origin if provider == "anthropic" else server.url
    return open_model(f"{provider}/m", base_url=url, **options)


def ask(model, **fields):
    async def once():
        try:
            return await model.complete(replace(HELLO, **fields))
        finally:
            await model.disconnect()

    completion = asyncio.run(once())
    assert Completion.from_json(json.loads(json.dumps(completion.to_json()))) == completion
    return completion


def refusing(parameter, reply, text="ok"):
    return lambda call: reply if parameter in call.body else text


class TestOpenAI:
    def test_records_what_was_really_sent(self, server):
        got = ask(at(server), seed=0, max_tokens=9)
        body = server.calls[0].body
        assert body.pop("messages") == HELLO.messages
        assert got.sent == body == {"model": "m", "max_tokens": 9, "temperature": 0, "seed": 0}
        assert (got.text, got.model, got.served_by) == ("re: Hello", "fake-2027-01", server.url)
        assert (got.input_tokens, got.output_tokens, got.deviations) == (10, 5, {})
        assert got.started == pytest.approx(time.time(), abs=30)
        assert got.seconds > 0

    def test_openai_itself_gets_the_newer_length_parameter(self, server, monkeypatch):
        monkeypatch.setitem(PROVIDERS, "openai", replace(PROVIDERS["openai"], url=server.url))
        model = open_model("openai/m", api_key=KEY)
        got = ask(model)
        assert (model.name, got.served_by) == ("openai/m", "openai")
        assert got.sent["max_completion_tokens"] == 256

    def test_a_reasoning_model_behind_a_gateway(self, server):
        def respond(call):
            if "max_tokens" in call.body:
                said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
                return failure(400, said, param="max_tokens")
            if call.body.get("temperature", 1) != 1:
                return failure(400, "Only the default is supported.", param="temperature")
            if "logprobs" in call.body:
                return failure(403, "You are not allowed to request logprobs from this model")
            return "ok"

        server.respond, model = respond, at(server)
        first, again = ask(model, logprobs=True), ask(model, logprobs=True)
        assert len(server.calls) == 4 + 1
        assert first.sent == again.sent == {"model": "m", "max_completion_tokens": 256}
        assert set(first.deviations) == set(again.deviations) == {"temperature", "logprobs"}
        assert ask(model, temperature=1).sent["temperature"] == 1

    def test_gemini_refuses_logprobs_in_a_list(self, server):
        refusal = Reply(400, [{"error": {"code": 400, "message": "Logprobs is not enabled"}}])
        server.respond = refusing("logprobs", refusal)
        got = ask(at(server, "gemini"), candidates=["Yes"])
        assert got.candidates == {"Yes": None}
        assert "refused" in got.deviations["logprobs"]

    def test_an_error_that_merely_mentions_a_parameter_is_not_remembered(self, server):
        model = at(server)
        server.script(failure(400, "Cannot process 'What temperature does water boil at?'"))
        with pytest.raises(RequestFailed):
            ask(model)
        server.script("ok")
        assert ask(model).sent["temperature"] == 0

    def test_a_success_that_ignored_parameters(self, server):
        got = ask(at(server), logprobs=True, schema=SCHEMA, candidates=["Yes"], max_tokens=2)
        assert set(got.deviations) == {"logprobs", "schema", "candidates", "max_tokens"}
        assert got.tokens is None

    def test_a_prompt_cut_short_in_silence(self, server):
        got = ask(at(server, "ollama"), messages=[{"role": "user", "content": "word " * 5000}])
        assert "cut short" in got.deviations["messages"]

    @pytest.mark.parametrize(
        ("reply", "stop", "refusal", "deviations"),
        [
            (chat(None, refusal="No."), "refusal", "No.", set()),
            (chat(None, finish="content_filter"), "filtered", None, set()),
            (chat(None, finish="length"), "length", None, {"max_tokens"}),
        ],
    )
    def test_no_content(self, server, reply, stop, refusal, deviations):
        server.script(reply)
        got = ask(at(server))
        assert (got.text, got.stop, got.refusal) == ("", stop, refusal)
        assert set(got.deviations) == deviations

    def test_openrouter_is_pinned_and_its_provider_recorded(self, server):
        said = "No endpoints found that can handle the requested parameters."
        server.respond = refusing("seed", failure(404, said), {**chat("ok"), "provider": "Groq"})
        got = ask(at(server, "openrouter"), seed=1)
        assert got.sent["provider"] == {"allow_fallbacks": False, "require_parameters": True}
        assert (got.served_by, set(got.deviations)) == ("Groq", {"seed"})

    def test_tools_that_are_read_but_not_called_are_no_deviation(self, server):
        server.respond = lambda call: {**chat("ok"), "usage": {"prompt_tokens": len(call.body)}}
        model = at(server)
        assert ask(model, tools=TOOLS).deviations == ask(model, tools=TOOLS).deviations == {}
        assert len(server.calls) == 3


class TestLogProbabilities:
    def test_the_sentinel_is_censored_and_the_end_token_dropped(self, server):
        server.script(chat("ab", tokens=[token("a", -0.1), token("b", -9999.0), token("", -1)]))
        assert ask(at(server), logprobs=True).tokens == (Token("a", -0.1), Token("b", None))

    def test_spellings_add_up_and_an_unlisted_word_is_unknown(self, server):
        top = {"Yes": math.log(0.5), " Yes": math.log(0.2), "No": math.log(0.3), "Maybe": -9999.0}
        server.script(chat("Yes", tokens=[token("Yes", top["Yes"], top)]))
        got = ask(at(server), candidates=["Yes", "No", "Maybe", "Never"]).candidates
        assert got == pytest.approx({"Yes": 0.7, "No": 0.3, "Maybe": None, "Never": None})

    def test_thinking_is_not_the_answer(self, server):
        tokens = [token("7", -0.01), token(" is prime</think>", -0.5), token("7", -0.9)]
        server.script(chat("7", tokens=tokens, reasoning="7 is prime"))
        assert ask(at(server, "ollama"), logprobs=True).tokens == (Token("7", -0.9),)

    def test_prose_lends_nothing_to_a_call(self, server):
        call = {"id": "c", "function": {"name": "weather", "arguments": '{"city": '}}
        tokens = [token("Checking.", -0.1), token("<tool_call>", -0.2)]
        server.script(chat("Checking.", tokens=tokens, tool_calls=[call], finish="tool_calls"))
        got = ask(at(server), logprobs=True, tools=TOOLS)
        assert got.tokens == (Token("Checking.", -0.1),)
        assert got.tool_calls == (ToolCall("weather", '{"city": ', "c"),)

    def test_tokens_of_some_other_text_are_not_used(self, server):
        server.script(chat("Paris", tokens=[token("Par", -0.1)]))
        got = ask(at(server), logprobs=True)
        assert got.tokens is None
        assert "logprobs" in got.deviations

    @given(st.text(min_size=1), st.text(), st.integers(1, 5))
    def test_tokens_spell_the_text_wherever_bytes_are_split(self, text, thinking, size):
        whole = (thinking + text).encode()
        entries = [{"bytes": list(whole[i : i + size])} for i in range(0, len(whole), size)]
        covered = covering(entries, text, has_thinking=bool(thinking), has_calls=False)
        assert "".join(piece.text for piece, _ in covered) == text
        assert [entry for _, entry in covered] == entries[len(thinking.encode()) // size :]

    def test_a_recorded_server_that_ignores_them(self, server, reference_data):
        recorded = reference_data / "servers" / "tserve360_chat_logprobs.json"
        server.script(json.loads(recorded.read_bytes())["response"])
        got = ask(at(server), logprobs=True)
        assert (got.text, got.stop, got.tokens) == ("The capital", "length", None)
        assert set(got.deviations) == {"logprobs"}


class TestAnthropic:
    def test_what_the_api_lacks_is_reported(self, server):
        server.script(message({"type": "thinking", "thinking": "Hm."}, "Par", "is"))
        got = ask(at(server, "anthropic"), seed=1, logprobs=True, candidates=["Yes"])
        assert (got.text, got.sent) == ("Paris", {"model": "m", "max_tokens": 256})
        assert set(got.deviations) == {"temperature", "seed", "logprobs", "candidates"}
        assert server.calls[0].path == "/v1/messages"
        assert "anthropic-version" in server.calls[0].headers

    @pytest.mark.parametrize(
        ("reason", "stop"),
        [("refusal", "refusal"), ("pause_turn", "other"), ("max_tokens", "length")],
    )
    def test_stop_reasons(self, server, reason, stop):
        server.script(message(stop=reason))
        got = ask(at(server, "anthropic"))
        assert (got.stop, got.refusal is not None) == (stop, stop == "refusal")

    def test_a_conversation_with_tools_fits_the_sdks_own_types(self, server):
        from anthropic.types.message_create_params import MessageCreateParamsBase

        use = {"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Oslo"}}
        call = {"id": "c", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
        messages = [
            {"role": "system", "content": "Be brief."},
            *HELLO.messages,
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "Cold"},
        ]
        server.script(message(use, stop="tool_use"))
        got = ask(at(server, "anthropic"), messages=messages, tools=TOOLS, schema=SCHEMA)
        body = server.calls[0].body
        assert set(body) <= set(MessageCreateParamsBase.__annotations__)
        assert body["system"] == [{"type": "text", "text": "Be brief."}]
        assert [turn["role"] for turn in body["messages"]] == ["user", "assistant", "user"]
        assert body["messages"][1]["content"] == [use]
        assert body["messages"][2]["content"][0]["tool_use_id"] == "c"
        assert body["tools"] == [{"name": "weather", "input_schema": SCHEMA}]
        assert body["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
        assert got.tool_calls == (ToolCall("weather", '{"city": "Oslo"}', "c"),)
        assert set(got.deviations) == {"temperature"}


FAULTS = {
    "rate limit": (failure(429), RetryLater),
    "a minute's quota": (failure(429, "You exceeded your current quota."), RetryLater),
    "overload": (failure(529, type="overloaded_error"), RetryLater),
    "gateway page": (Reply(502, "<html>Bad gateway</html>"), RetryLater),
    "hang-up": (HANG_UP, RetryLater),
    "half a body": (Reply(200, '{"choices": ['), RetryLater),
    "no choices": ({"choices": None}, RetryLater),
    "odd choices": ({"choices": [7]}, RetryLater),
    "broken off": (chat("Par", finish="error"), RetryLater),
    "error in a 200": (failure(200, code=429), RetryLater),
    "no credit in a 200": (failure(200, code=402), QuotaExhausted),
    "quota in a 200": (failure(200, code="insufficient_quota"), QuotaExhausted),
    "quota": (failure(429, code="insufficient_quota"), QuotaExhausted),
    "spend limit": (
        failure(429, details={"error_code": "enforced_spend_limit_reached"}),
        QuotaExhausted,
    ),
    "low balance": (failure(400, "Your credit balance is too low."), QuotaExhausted),
    "key": (failure(401), ModelUnusable),
    "key in a 400": (failure(400, "API key not valid."), ModelUnusable),
    "model": (failure(404), ModelUnusable),
    "model in a 400": (failure(400, "m is not a valid model ID"), ModelUnusable),
    "too long": (failure(400, "Too long: lower max_tokens."), RequestFailed),
    "moderated": (failure(403, "Your input was flagged."), RequestFailed),
}


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_told_apart_and_not_retried_here(server, provider, fault):
    reply, meaning = FAULTS[fault]
    server.script(reply)
    with pytest.raises(meaning):
        ask(at(server, provider))
    assert len(server.calls) == 1


def test_retry_after_in_each_form(server):
    for headers, seconds in [
        ({}, None),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "7", "retry-after-ms": "6500"}, 6.5),
        ({"Retry-After": formatdate(time.time() + 100, usegmt=True)}, pytest.approx(100, abs=20)),
    ]:
        server.script(failure(429, headers=headers))
        with pytest.raises(RetryLater) as raised:
            ask(at(server))
        assert raised.value.after == seconds


def test_a_server_that_is_not_running():
    with FakeServer() as server:
        model = at(server)
    with pytest.raises(ModelUnusable, match="that the server is running"):
        ask(model)


def test_text_that_cannot_be_sent_fails_alone(server):
    with pytest.raises(RequestFailed, match="Unicode"):
        ask(at(server), messages=[{"role": "user", "content": "\ud83d"}])


class TestKeys:
    @pytest.mark.parametrize("provider", PROVIDERS)
    def test_nothing_from_the_environment_reaches_another_address(
        self, server, monkeypatch, provider
    ):
        for name in (
            *(p.key_variable for p in PROVIDERS.values() if p.key_variable),
            *("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"),
        ):
            monkeypatch.setenv(name, KEY)
        for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
            monkeypatch.setenv(name, f"Authorization: Bearer {KEY}\nX-Gateway: {KEY}")
        ask(at(server, provider))
        monkeypatch.setenv("CALIBRANT_API_KEY", " this-servers\n")
        ask(at(server, provider))
        assert KEY not in repr(server.calls)
        sent = [call.headers.get("authorization") for call in server.calls]
        assert sent == [None, "Bearer this-servers"]

    def test_a_key_goes_to_the_address_that_its_sdk_pairs_it_with(self, server, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ask(open_model("openai/m"))
        assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
        assert Endpoint.of("openai", PROVIDERS["openai"].url, None).key() is None
        assert Endpoint.of("xai", None, None).url == PROVIDERS["xai"].url

    def test_a_missing_key_is_named_before_any_call(self, server, monkeypatch):
        monkeypatch.setitem(PROVIDERS, "xai", replace(PROVIDERS["xai"], url=server.url))
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        model = open_model("xai/m")
        with pytest.raises(ModelUnusable, match="XAI_API_KEY"):
            ask(model)
        assert not server.calls

    @pytest.mark.parametrize("provider", ["openai", "anthropic"])
    def test_redirects_are_not_followed(self, server, provider):
        with FakeServer() as elsewhere:
            server.script(Reply(307, "", {"Location": f"{elsewhere.url}/chat/completions"}))
            with pytest.raises(ModelUnusable, match="redirect"):
                ask(at(server, provider, api_key=KEY))
            assert not elsewhere.calls

    @pytest.mark.parametrize("provider", ["openai", "anthropic"])
    def test_an_echoed_key_is_hidden(self, server, provider, caplog):
        caplog.set_level(logging.DEBUG)
        model = at(server, provider, api_key=KEY)
        server.script(f"Your key is {KEY}", failure(401, f"Bad key {KEY} or sk-proj-***abcd"))
        assert ask(model).text == "Your key is [key]"
        with pytest.raises(ModelUnusable, match=r"Bad key \[key\] or \[key\]") as raised:
            ask(model)
        assert KEY not in f"{raised.getrepr(style='native')} {caplog.text} {vars(model)}"

    @pytest.mark.parametrize(
        "url",
        [f"http://me:{KEY}@127.0.0.1/v1", f"http://127.0.0.1/v1?key={KEY}", KEY, "http://a:b"],
    )
    def test_a_bad_address_is_refused_without_being_repeated(self, url):
        with pytest.raises(InputError, match="base URL") as raised:
            open_model("openai/m", base_url=url)
        assert KEY not in str(raised.value)


@pytest.mark.parametrize("spec", ["gpt-5-mini", "openai/", "meta/llama"])
def test_a_model_needs_a_known_provider(spec):
    with pytest.raises(InputError, match="provider/name"):
        open_model(spec)
