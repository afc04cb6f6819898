import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrant.answers import logprobs
from calibrant.answers.logprobs import Token, answer_tokens, mean_logprob, tokens_from


def tokens(*pairs):
    return tokens_from([{"token": text, "logprob": logprob} for text, logprob in pairs])


def test_one_missing_payload_leaves_the_rest():
    assert logprobs.mean_of_present([0.8, None, 0.6]) == (pytest.approx(0.7), 2)
    assert logprobs.mean_of_present([None, math.nan]) == (None, 0)


def test_a_token_is_found_by_its_offset():
    spoken = tokens(
        ('{"why":"', -1), ("7", math.log(0.99)), (' is prime","answer":', -1),
        ("7", math.log(0.4)), ("}", -1),
    )  # fmt: skip
    reply = "".join(token.text for token in spoken)
    assert math.exp(mean_logprob(answer_tokens(spoken, reply))) == pytest.approx(0.4)


def test_reasoning_and_confidence_lend_nothing():
    spoken = tokens(
        ("<think>B?</think>", -9), ("Answer:", -2), ("ĠB", -0.7), ("ĊConfidence: 9", -4)
    )
    assert mean_logprob(answer_tokens(spoken, "Answer: B\nConfidence: 9")) == -0.7


def test_spellings_add_up():
    top = [("Yes", math.log(0.5)), (" Yes", math.log(0.2)), ("No", math.log(0.3))]
    assert logprobs.option_probabilities(top, ["yes", "no"])["yes"] == pytest.approx(0.7)
    assert logprobs.choice_probability([Token(*top[0], top)]) == pytest.approx(0.7)
    assert logprobs.choice_probability([Token("Paris", -0.1, top)]) is None


@pytest.mark.parametrize("censored", [-9999, -9999.0, -math.inf, math.nan, None])
def test_a_sentinel_is_never_averaged(censored):
    assert mean_logprob(tokens(("a", -0.1), ("b", censored))) is None


def test_tokens_that_stop_short_of_the_answer_give_nothing():
    assert mean_logprob(answer_tokens(tokens(("Checking.", -0.1)), "Checking.\nAnswer: 4")) is None
    assert mean_logprob(answer_tokens(tokens(("Checking.", -0.1)), "Paris")) is None


ids = st.lists(st.integers(0, 2), min_size=1, max_size=5)


@given(ids, ids)
def test_a_continuation_always_has_a_scored_token(context, whole):
    start = logprobs.continuation_start(context, whole)
    assert whole[start:]
    assert whole[:start] == context[:start]
