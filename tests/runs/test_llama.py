"""The runner and the OpenAI adapter against a real llama.cpp server."""

import json
import math

import pytest

from calibrant.models.protocol import Completion, ModelUnusable, Request
from calibrant.models.registry import open_model
from calibrant.runs.plan import Job, outcomes
from calibrant.runs.runner import run

SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string", "maxLength": 12}, "sure": {"type": "boolean"}},
    "required": ["answer", "sure"],
    "additionalProperties": False,
}


def user(text):
    return [{"role": "user", "content": text}]


def test_a_real_server(llama, tmp_path):
    model = open_model("openai/smollm2", **llama)
    capital = user("What is the capital of France?")
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    requests = {
        "plain": Request(capital, max_tokens=20, logprobs=True, candidates=["The", "zebra"]),
        "schema": Request(capital, max_tokens=50, logprobs=True, schema=SCHEMA),
        "unicode": Request(capital, max_tokens=30, logprobs=True, schema={"const": "東京 🦓"}),
        "tools": Request(capital, max_tokens=2, tools=tools),
        "too long": Request(user("word " * 3000)),
    }
    plan = [Job(model, key, request) for key, request in requests.items()]
    counts = run(plan, tmp_path)
    assert (counts.answered, counts.rejected) == (4, 1)
    *answered, too_long = outcomes(plan, tmp_path)
    plain, constrained, unicode, with_tools = (Completion.from_json(e.result) for e in answered)

    assert plain.text.startswith("The capital of France is Paris.")
    assert plain.model.endswith(".gguf")
    assert plain.candidates["The"] == pytest.approx(math.exp(plain.tokens[0].logprob), abs=0.01)
    assert plain.candidates["zebra"] is None
    assert list(json.loads(constrained.text)) == ["answer", "sure"]
    assert json.loads(unicode.text) == "東京 🦓"
    for completion in (plain, constrained, unicode):
        assert completion.deviations == {}
        assert "".join(token.text for token in completion.tokens) == completion.text
    assert (with_tools.stop, set(with_tools.deviations)) == ("length", {"tools"})
    assert "context" in too_long.error
    assert run(plan, tmp_path).reused == 4


def test_a_real_refusal_of_the_key(llama, tmp_path):
    model = open_model("openai/smollm2", base_url=llama["base_url"])
    with pytest.raises(ModelUnusable, match="CALIBRANT_API_KEY"):
        run([Job(model, "", Request(user("Hi")))], tmp_path)
