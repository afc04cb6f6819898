"""The form, against a scripted model whose chances are known."""

import json
from collections import Counter
from functools import lru_cache

import numpy as np
import pytest

CONFIDENCE = {"confidence": {"type": "integer", "minimum": 0, "maximum": 100}}


@pytest.fixture(scope="module")
def fill(smol):
    """Fills a form from a model that writes each of `script`'s texts with the given chance."""
    from calibrant.models.local.form import form_of
    from calibrant.models.local.reply import Reply, Rules
    from calibrant.models.local.vocabulary import Vocabulary

    vocabulary = Vocabulary(smol.engine.loaded, smol.engine.chat)
    rules, rng = Rules(vocabulary), np.random.default_rng(0)

    @lru_cache(64)
    def next_logprobs(script, sequence):
        row = np.full(vocabulary.size, 1e-12, dtype=np.float32)
        for text, chance in script:
            tokens = [*rules.encode(text), *vocabulary.ends]
            if tokens[: len(sequence)] == list(sequence):
                row[tokens[len(sequence)]] += chance
        return np.log(row / row.sum())

    def run(fields, script, temperature=0, max_tokens=40):
        reply = Reply([], rules, max_tokens=max_tokens, temperature=temperature, rng=rng)
        texts = tuple(script.items())
        steps, rows, passes = reply.fill(form_of({"properties": fields})), None, 0
        try:
            while True:
                rows = np.stack([next_logprobs(texts, tuple(one)) for one in steps.send(rows)])
                passes += 1
        except StopIteration:
            pieces = vocabulary.pieces(reply.tokens, reply.logprobs)
            return json.loads("".join(piece.text for piece in pieces)), passes, reply.stop

    return run


def stating(chances):
    return {f'{{"confidence": {text}': chance for text, chance in chances.items()}


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({"100}": 0.6, "10}": 0.4}, 100),
        ({"100}": 0.4, "10}": 0.25, "10\n}": 0.2, "10, ": 0.15}, 10),
        ({"0.9}": 0.7, "90}": 0.2, "0}": 0.1}, 90),
        ({"1.0}": 0.8, "100}": 0.15, "1}": 0.05}, 100),
        ({"150}": 0.7, "80}": 0.2, "15}": 0.1}, 80),
    ],
)
def test_the_likeliest_whole_number_is_stated(fill, chances, expected):
    assert fill(CONFIDENCE, stating(chances))[0] == {"confidence": expected}


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_sampled_numbers_follow_the_models_own_chances(fill, temperature):
    script = stating({"100}": 0.3, "10}": 0.1, "10\n": 0.1, "1}": 0.1, "95}": 0.2, "0.5}": 0.2})
    draws = Counter(fill(CONFIDENCE, script, temperature)[0]["confidence"] for _ in range(600))
    weights = np.array([0.3, 0.2, 0.1, 0.2]) ** (1 / temperature)
    shares = [draws[value] / 600 for value in (100, 10, 1, 95)]
    assert shares == pytest.approx(weights / weights.sum(), abs=0.06)


def test_forced_text_costs_no_pass_of_its_own(fill):
    text = '{"answer": "Paris", "confidence": 95}'
    row, passes, _ = fill({"answer": {"type": "string"}} | CONFIDENCE, {text: 1})
    assert row == json.loads(text)
    assert passes == 5  # Paris, the closing quote, 9, 5, and the end of the number


@pytest.mark.parametrize("ending", ['"}', '",\n', '"', "\n", "", '", "why": "x"}'])
def test_a_string_stops_however_the_model_ends_it(fill, ending):
    row, _, stop = fill({"answer": {"type": "string"}}, {'{"answer": "São Tomé 東京' + ending: 1})
    assert (row, stop) == ({"answer": "São Tomé 東京"}, "end")


def test_a_string_that_runs_on_is_closed_and_marked(fill):
    script = {'{"answer": "' + "on and " * 40: 1}
    row, _, stop = fill({"answer": {"type": "string"}} | CONFIDENCE, script, max_tokens=20)
    assert (list(row), stop) == (["answer", "confidence"], "length")


def test_enums_and_booleans(fill):
    fields = {"pick": {"enum": ["A", "AB", "C"]}, "sure": {"type": "boolean"}}
    text = '{"pick": "AB", "sure": false}'
    assert fill(fields, {text: 0.6, '{"pick": "A", "sure": true}': 0.4})[0] == json.loads(text)
