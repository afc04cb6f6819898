"""Other libraries at Calibrant's jobs, each at its best settings, in CPU time.

Imports, loading and a first call are not timed.
"""

import asyncio
import io
import logging
import warnings
from contextlib import redirect_stderr
from functools import partial

import numpy as np
from timing import Baseline, cpu_seconds, fastest, in_own_process, projected, whole

DRAWS, FITS = 2000, 10_000
BATCH_SIZES = (1, 4, 16)


def auroc_intervals(*kinds: tuple[int, np.ndarray, np.ndarray]) -> Baseline:
    """Each kind is a number of groups, and the labels and scores of one of them."""
    totals = []
    # rapidstats sometimes crashes its process.
    for parts in in_own_process(_rapidstats, kinds), [_scipy(*kind[1:]) for kind in kinds]:
        parts = [part.times(kind[0]) for part, kind in zip(parts, kinds, strict=True)]
        seconds, is_scaled = sum(p.seconds for p in parts), any(p.is_scaled for p in parts)
        totals.append(Baseline(parts[0].name, seconds, is_scaled))
    return fastest(*totals)


def _rapidstats(kinds) -> list[Baseline]:
    from rapidstats import Bootstrap

    def interval(correct, scores, draws):
        Bootstrap(iterations=draws, seed=0, n_jobs=1).roc_auc(correct, scores)

    return [projected("rapidstats", partial(interval, *kind[1:]), DRAWS, 2) for kind in kinds]


def _scipy(correct, scores) -> Baseline:
    """By ranks, for many draws at once, which is far quicker than scikit-learn's function."""
    from scipy.stats import bootstrap, rankdata

    def auroc(correct, scores, axis):
        right, wrong = correct.sum(axis), (~correct).sum(axis)
        return ((rankdata(scores, axis=axis) * correct).sum(axis) / right - (right + 1) / 2) / wrong

    def interval(draws):
        options = {"paired": True, "method": "percentile", "batch": 1 + 10**5 // len(scores)}
        bootstrap((correct, scores), auroc, n_resamples=draws, rng=0, **options)

    return projected("SciPy", interval, DRAWS, 2)


def mapie_controller(correct, confidence, max_error):
    from mapie.risk_control import BinaryClassificationController

    controller = BinaryClassificationController(
        lambda x: np.column_stack([1 - x[:, 0], x[:, 0]]), "precision", 1 - max_error, 0.95
    )
    with warnings.catch_warnings(action="ignore"):
        controller.calibrate(confidence[:, None], correct.astype(int))
    return controller


def metadpy_fits(table: np.ndarray) -> Baseline:
    """One bootstrap of meta-d′, from a row of counts for each stimulus."""
    with warnings.catch_warnings(action="ignore"):
        from metadpy import mle

        def fits(count):
            rng, totals = np.random.default_rng(0), table.sum(axis=1)
            for _ in range(count):
                drawn = rng.multinomial(totals, table / totals[:, None])
                mle.fit_metad(*drawn + 1 / table.shape[1], table.shape[1] // 2)

        return projected("metadpy", fits, FITS)


def krippendorff_interval(ratings: np.ndarray) -> Baseline:
    """Of ordinal α, from a row for each rater."""
    from krippendorff import alpha

    def interval(draws):
        rng, units = np.random.default_rng(0), ratings.shape[1]
        for _ in range(draws):
            alpha(ratings[:, rng.integers(units, size=units)], level_of_measurement="ordinal")

    return projected("krippendorff", interval, DRAWS)


def inspect_reads(log: str) -> Baseline:
    from inspect_ai.log import read_eval_log

    return fastest(
        *(
            whole("Inspect's `read_eval_log`", partial(read_eval_log, log, exclude_fields=fields))
            for fields in (None, {"messages", "events", "store", "attachments"})
        )
    )


def inspect_generates(model, prompts, tokens, batch_size, **loading) -> tuple[float, list[str]]:
    """Greedily, with log-probabilities, through `get_model` and without the cost of an eval."""
    from inspect_ai.model import GenerateConfig, get_model

    # A name of its own for each size: Inspect keeps one connection limit for a model.
    peer = get_model(f"hf/{batch_size}", model_path=model, do_sample=False, **loading)
    texts = []

    async def generate(prompts, tokens):
        config = GenerateConfig(max_tokens=tokens, max_connections=batch_size, logprobs=True)
        for at in range(0, len(prompts), batch_size):
            calls = [peer.generate(text, config=config) for text in prompts[at : at + batch_size]]
            texts.extend(output.completion for output in await asyncio.gather(*calls))

    asyncio.run(generate(["Hello."] * batch_size, 1))
    return cpu_seconds(asyncio.run, generate(prompts, tokens)), texts[batch_size:]


def lm_eval_scores(
    model, precision, requests, batch_sizes=BATCH_SIZES
) -> tuple[Baseline, list[float]]:
    """`loglikelihood` of pairs of a context and what follows, as texts or as tokens."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    peer, found, times = HFLM(model, dtype=precision, device="cpu"), [], []
    if isinstance(requests[0][0], str):
        score = peer.loglikelihood
        requests = [Instance("loglikelihood", {}, pair, at) for at, pair in enumerate(requests)]
    else:
        score = peer._loglikelihood_tokens
        requests = [(None, list(context), list(tokens)) for context, tokens in requests]

    def score_all():
        found[:] = [logprob for logprob, _ in score(requests, disable_tqdm=True)]

    score(requests[:1], disable_tqdm=True)
    for size in batch_sizes:
        peer.batch_size_per_gpu = size
        name = f"lm-eval's `loglikelihood`, batch size {size}"
        times.append(Baseline(name, cpu_seconds(score_all)))
        if times[-1].seconds > 1.2 * fastest(*times).seconds:
            break  # larger batches only add more padding
    return fastest(*times), found


def lm_eval_asks(url: str, model: str, rows: list[dict], at_once: int) -> Baseline:
    """Asks a server each row's `question`, and matches the reply's answer with `gold`."""
    from datasets import Dataset
    from lm_eval.api.task import ConfigurableTask
    from lm_eval.evaluator import evaluate
    from lm_eval.models.openai_completions import LocalChatCompletion

    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    served = {"base_url": f"{url}/chat/completions", "model": model, "num_concurrent": at_once}
    steps = [
        {"function": "regex", "regex_pattern": '"answer": "(.*?)"'},
        {"function": "take_first"},
    ]

    def ask(count):
        table = Dataset.from_list(rows[:count])
        task = {
            "task": "asked",
            "custom_dataset": lambda **_: {"test": table},
            "test_split": "test",
            "doc_to_text": "question",
            "doc_to_target": "gold",
            "generation_kwargs": {"until": []},
            "filter_list": [{"name": "answer", "filter": steps}],
            "metric_list": [{"metric": "exact_match"}],
            "num_fewshot": 0,
        }
        with redirect_stderr(io.StringIO()):  # its progress bars
            peer = LocalChatCompletion(**served, tokenized_requests=False)
            tasks = {"asked": ConfigurableTask(config=task)}
            found = evaluate(peer, tasks, apply_chat_template=True, bootstrap_iters=0)
        assert len(found["samples"]["asked"]) == count

    return projected("lm-eval's `evaluate`, with no journal or audit", ask, len(rows), at_once)
