"""Options' log-probabilities from a real model, against lm-eval."""

import pytest

from calibrant.models.local.options import OptionModel
from calibrant.models.options import OptionRequest
from calibrant.models.protocol import RequestFailed

QUESTION = "What is 2 + 2?\nA. 4\nB. 5\n\n"


def test_logprobs_agree_with_lm_eval(smol):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model, loaded = OptionModel(smol), smol.engine.loaded
    requests = [
        OptionRequest(f"{QUESTION}Which is right?", ["A", "B"]),
        OptionRequest(f"{QUESTION}Which is wrong?", ["1", "No"]),
        OptionRequest(None, ["Cats are lazy.", "Dogs are lazy."]),
        OptionRequest(None, ["Dogs are lazy.", "Cats are lazy."]),
    ]
    *scores, too_long = model.complete_batch([*requests, OptionRequest("a " * 9000, "AB")])
    pairs = [
        (model.context(request.prompt), f" {option}") if request.prompt else ("", option)
        for request in requests
        for option in request.options
    ]
    peer = HFLM(loaded.network, tokenizer=loaded.tokenizer)
    expected = peer.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs], True)
    found = [logprob for each in scores for logprob in each.logprobs]
    assert found == pytest.approx([logprob for logprob, _ in expected], abs=1e-3)
    assert scores[0].tokens_sha256 != scores[1].tokens_sha256
    assert scores[2].tokens_sha256 == scores[3].tokens_sha256
    assert isinstance(too_long, RequestFailed)
