"""The gate with a stand-in for vLLM or SGLang, to which every token has the same probability."""

import asyncio
from threading import Event

import pytest
from fake_server import HANG_UP, FakeServer, chat, failure
from gate_rig import GOOD, MESSAGES, PATIENCE, TOOLS, call, policy

import calibrant
from calibrant.surrogate.surrogates import open_surrogate


def scoring(asked):
    if asked.path == "/v1/completions":
        found = [{token: {"logprob": -0.1}} for token in asked.body["prompt"]]
        return {"choices": [{"prompt_logprobs": found}]}
    tokens = asked.body["input_ids"][asked.body["logprob_start_len"] :]
    own = [[-0.1, token, None] for token in tokens]
    return {"meta_info": {"input_token_logprobs": own, "input_top_logprobs": [[e] for e in own]}}


@pytest.fixture(scope="module")
def server():
    with FakeServer() as running:
        yield running


@pytest.fixture(scope="module", params=["vllm", "sglang"])
def served(request, server, unavailable):
    try:
        name = f"{request.param}/HuggingFaceTB/SmolLM2-135M-Instruct"
        surrogate = open_surrogate(name, base_url=server.url)
        assert surrogate.identity.name == name
    except calibrant.InputError as error:
        unavailable(f"the local extra and SmolLM2-135M-Instruct are needed: {error}")
    return surrogate


@pytest.fixture(autouse=True)
def healthy(server):
    server.respond = scoring


def decide(gate):
    return gate.decide(MESSAGES, TOOLS, [call(GOOD)])


def test_a_policy_finds_its_server_and_the_score_is_the_bare_one(open_gate, served, server):
    gate = open_gate(policy(served.identity), surrogate=None, surrogate_url=server.url)
    found = decide(gate)
    assert found
    assert found.score == served.assess(MESSAGES, TOOLS, [call(GOOD)]).score


@pytest.mark.parametrize("fault", [failure(503), failure(400), chat("Hello."), HANG_UP])
def test_a_fault_is_refused_at_start_up_and_later_escalates(open_gate, served, server, fault):
    gate = open_gate(surrogate=served)
    server.script(fault)
    found = decide(gate)
    assert (found.decision, found.score) == ("escalate", None)
    server.respond = scoring
    assert decide(gate)
    server.script(fault)
    with pytest.raises(calibrant.InputError):
        open_gate(surrogate=served.identity.name, surrogate_url=server.url)


def test_a_request_that_hangs_holds_up_no_other_and_is_dropped_with_its_call(
    open_gate, served, server
):
    gate, arrived, dropped = open_gate(surrogate=served), Event(), Event()

    async def hanging(_):
        server.respond = scoring
        arrived.set()
        try:
            await asyncio.Event().wait()
        finally:
            dropped.set()

    async def both():
        stuck = asyncio.create_task(gate.decide_async(MESSAGES, TOOLS, [call(GOOD)]))
        assert await asyncio.to_thread(arrived.wait, PATIENCE)
        assert await asyncio.to_thread(decide, gate)
        assert not dropped.is_set()
        stuck.cancel()

    server.respond = hanging
    asyncio.run(both())
    assert dropped.wait(PATIENCE)
