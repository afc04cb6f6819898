"""Against stand-ins that answer in vLLM's and SGLang's documented forms, from real logits."""

from functools import cache

import pytest
from fake_server import chat, failure

import calibrant
from calibrant.surrogate.surrogates import open_surrogate

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def respond(folder_of):
    from transformers import AutoModelForCausalLM

    network = AutoModelForCausalLM.from_pretrained(folder_of("qwen3"))

    @cache
    def positions(*tokens):
        with torch.inference_mode():
            rows = network(torch.tensor([tokens])).logits[0, :-1].log_softmax(-1)
        own, top = rows[range(len(rows)), list(tokens[1:])], rows.max(-1)
        columns = (own, top.indices, top.values)
        return list(zip(tokens[1:], *(each.tolist() for each in columns), strict=True))

    def respond(call):
        if call.path == "/v1/completions":
            found = [
                {token: {"logprob": own}, top: {"logprob": highest, "rank": 1}}
                for token, own, top, highest in positions(*call.body["prompt"])
            ]
            return {"choices": [{"text": "x", "prompt_logprobs": [None, *found]}]}
        assert call.path == "/generate"
        tokens, start = call.body["input_ids"], call.body["logprob_start_len"]
        found = positions(*tokens)[start:]
        own = [[None, tokens[start], None], *([each[1], each[0], None] for each in found)]
        tops = [None, *([[each[3], each[2], None]] for each in found)]
        return {"text": "", "meta_info": {"input_token_logprobs": own, "input_top_logprobs": tops}}

    return respond


@pytest.mark.parametrize("kind", ["vllm", "sglang"])
def test_a_server_gives_the_readouts_of_the_model_in_process(
    kind, server, respond, folder_of, surrogate, row, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    server.respond = respond
    served = open_surrogate(f"{kind}/{folder_of('qwen3')}", base_url=server.url)
    found, wanted = served.assess(**row()), surrogate.assess(**row())
    assert found.signals == pytest.approx(wanted.signals, abs=1e-4)
    assert found.suspect == wanted.suspect
    assert not any("authorization" in call.headers for call in server.calls)


def test_a_busy_server_is_asked_again(server, respond, folder_of, row):
    server.respond = lambda call: failure(503) if call.number == 2 else respond(call)
    found = calibrant.score(
        [row()], surrogate=f"sglang/{folder_of('qwen3')}", surrogate_url=server.url
    )
    assert found.scored == 1


@pytest.mark.parametrize("kind", ["vllm", "sglang"])
def test_a_server_that_ignores_the_request_is_refused(kind, server, folder_of, row):
    server.script(chat("Hello."))
    with pytest.raises(calibrant.InputError, match="did not score the tokens"):
        calibrant.score([row()], surrogate=f"{kind}/{folder_of('qwen3')}", surrogate_url=server.url)


@pytest.mark.parametrize(
    ("spec", "message"),
    [("openai/gpt-5-mini", "cannot be a surrogate"), ("vllm/a/b", "server's address")],
)
def test_a_model_that_cannot_score_is_refused(spec, message):
    with pytest.raises(calibrant.InputError, match=message):
        open_surrogate(spec)
