import numpy as np
import pytest

from calibrant.models.scoring import Continuation

torch = pytest.importorskip("torch")

from calibrant.models.local import scorer as scorer_module  # noqa: E402
from calibrant.models.local.scorer import LocalScorer  # noqa: E402
from calibrant.models.local.text import Text  # noqa: E402


def assert_plain(loaded, continuations, scores):
    """Against one ordinary forward pass for each continuation."""
    for each, found in zip(continuations, scores, strict=True):
        with torch.inference_mode():
            logits = loaded.network(torch.tensor([each.whole])).logits[0]
        rows = logits[len(each.context) - 1 : -1].log_softmax(-1)
        wanted = rows[range(len(rows)), each.tokens]
        np.testing.assert_allclose([s.logprob for s in found], wanted, atol=1e-4)
        np.testing.assert_allclose([s.likeliest_logprob for s in found], rows.amax(-1), atol=1e-4)
        assert [s.likeliest for s in found] == rows.argmax(-1).tolist()


def overlapping(rng, trunk, count=5):
    """Continuations that follow, leave and repeat one another."""
    found = []
    for _ in range(count):
        whole = trunk[: rng.integers(2, len(trunk))] + rng.integers(5, 8, rng.integers(4)).tolist()
        cut = rng.integers(max(1, len(whole) - 6), len(whole))
        found.append(Continuation(whole[:cut], whole[cut:]))
    return [*found, found[0]]


@pytest.mark.parametrize("kind", ["qwen3", "gemma3_text", "mistral", "gpt2", "bloom", "mamba"])
def test_equals_plain_passes_whatever_is_cached(tiny, kind, monkeypatch):
    monkeypatch.setattr("calibrant.models.local.passes._CHUNK", 11)
    monkeypatch.setattr(scorer_module, "_MOST_BRANCHING", 20)
    loaded, rng = tiny(kind).engine.loaded, np.random.default_rng(0)
    scorer, trunk = LocalScorer(loaded), rng.integers(5, 500, 40).tolist()
    for _ in range(4):
        continuations = overlapping(rng, trunk)
        assert_plain(loaded, continuations, scorer.score(continuations))
    assert scorer.score([]) == []


def test_a_longer_context_computes_only_what_is_new_and_logits_only_where_needed(tiny):
    loaded = tiny("qwen3").engine.loaded
    scorer, seen = LocalScorer(loaded), []
    scorer.score([Continuation(range(5, 105), [7, 8])])
    with loaded.network.register_forward_hook(
        lambda _, __, given, out: seen.append((given["input_ids"].shape[1], out.logits.shape[1])),
        with_kwargs=True,
    ):
        scorer.score([Continuation(range(5, 115), [7, 8]), Continuation(range(5, 115), [9])])
    assert seen == [(11, 2)]


@pytest.mark.parametrize("bound", [0, 3_000, 20_000])
def test_the_cache_keeps_within_its_bound(tiny, bound):
    loaded, rng = tiny("qwen3").engine.loaded, np.random.default_rng(1)
    scorer = LocalScorer(loaded, cache_bytes=bound)
    for _ in range(4):
        continuations = [Continuation(rng.integers(5, 500, 30).tolist(), [5, 6])]
        scorer.score(continuations)
        assert_plain(loaded, continuations, scorer.score(continuations))
        assert bound // 3 <= scorer.cached_bytes <= bound


def test_an_empty_continuation_is_refused():
    with pytest.raises(ValueError, match="needs a token"):
        Continuation([1], [])


@pytest.mark.parametrize("words", ['{"a": "Zürich 東京"}', " a\n\nb", "x<|im_end|>y<|im_start|>"])
def test_tokens_are_located_and_never_controls(smol, words):
    tokenizer = smol.engine.loaded.tokenizer
    text = Text(tokenizer)
    tokens, spans = text.locate(words)
    assert tokenizer.decode(tokens) == words
    assert not text.chat.controls.keys() & tokens
    assert (spans[0][0], spans[-1][1]) == (0, len(words))
    for token, (start, end) in zip(tokens, spans, strict=True):
        assert text.spell(token) == words[start:end] or not words[start:end].isascii()
