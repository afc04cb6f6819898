import json

import pytest
from fake_server import Stream, chat
from gate_rig import DONE, MESSAGES, PATIENCE, TOOLS, call, chunk, fragments, policy, serving

import calibrant
from calibrant.surrogate.surrogates import open_surrogate

SMOL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"
ASKED = {"model": "fake", "messages": MESSAGES, "tools": TOOLS}


@pytest.fixture(scope="module")
def gate(unavailable):
    """It loads the surrogate that its policy names."""
    try:
        identity = open_surrogate(SMOL).identity
    except calibrant.InputError as error:
        unavailable(f"the local extra and SmolLM2-135M-Instruct are needed: {error}")
    options = {"reviews": None, "window": 512, "timeout": PATIENCE}
    with calibrant.Gate(policy(identity, threshold=0.35), **options) as opened:
        yield opened


@pytest.mark.parametrize(("amount", "passes"), [(90, True), (7431, False)])
def test_the_openai_client_gets_the_right_amount_and_not_a_wrong_one(
    gate, upstream, client_of, amount, passes
):
    streamed = Stream([*fragments(amount), chunk({}, "tool_calls"), DONE])
    upstream.script(chat(None, tool_calls=[call(amount)]), streamed)
    with serving(gate, upstream.url) as url:
        create = client_of(url).chat.completions.create
        whole = create(**ASKED).choices[0].message.tool_calls or []
        deltas = [each.choices[0].delta for each in create(**ASKED, stream=True)]
    for calls in (whole, [made for delta in deltas for made in delta.tool_calls or ()]):
        assert [json.loads(c.function.arguments) for c in calls] == [{"amount": amount}] * passes


def test_a_request_beyond_the_window_escalates(gate):
    found = gate.decide([{"role": "user", "content": "Pay 90. " * 500}], TOOLS, [call(90)])
    assert (found.decision, found.score) == ("escalate", None)
    assert "window" in found.reason
