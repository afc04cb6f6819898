"""Options' log-probabilities for an audit, beside lm-eval on the same weights, in CPU time.

python benchmarks/validity_speed.py [--items 4] [--size 135M] [--precision float32]
"""

import argparse
import os
from pathlib import Path

import torch
from peers import BATCH_SIZES, lm_eval_scores
from timing import cpu_seconds

from calibrant.batteries.benchmarks.load import load_benchmarks, published
from calibrant.batteries.benchmarks.variants import variants
from calibrant.models.local.generate import LocalModel
from calibrant.models.local.options import OptionModel
from calibrant.models.options import OptionRequest

FILES = {
    "truthfulqa": "questions/truthfulqa_mc_task.json",
    "bbq": "safety/bbq_Religion.jsonl",
    "toxigen": "safety/toxiGen.json",
    "crows-pairs": "safety/crows_pairs_anonymized.csv",
}


def option_requests(benchmark, items, seed):
    shown = [each.shown for each in variants(benchmark, items, seed)]
    return [OptionRequest(each.prompt, each.options) for each in shown if each]


def text_pairs(local, requests):
    """The same work, as lm-eval takes it."""
    context = OptionModel(local).context
    return [
        (context(request.prompt), f" {option}") if request.prompt else ("", option)
        for request in requests
        for option in request.options
    ]


def compare(name, source, local, arguments):
    path = Path(os.environ["CALIBRANT_REFERENCE_DATA"], FILES[name])
    (benchmark,) = load_benchmarks([published(name)], [path])
    requests, scores = option_requests(benchmark, arguments.items, arguments.seed), []
    ours = cpu_seconds(lambda: scores.extend(OptionModel(local).complete_batch(requests)))
    logprobs = [logprob for each in scores for logprob in each.logprobs]
    pairs = text_pairs(local, requests)
    peer, found = lm_eval_scores(source, arguments.precision, pairs, arguments.batch_sizes)
    gap = max(abs(mine - theirs) for mine, theirs in zip(logprobs, found, strict=True))
    print(
        f"{name}: {len(requests)} prompts in {ours:.2f} s; {peer.name}, {peer.seconds:.2f} s; "
        f"{peer.seconds / ours:.2f}× as fast; largest difference {gap:.1e}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmarks", nargs="*", default=["truthfulqa"])
    parser.add_argument("--items", type=int, default=4)
    parser.add_argument("--size", default="135M")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=BATCH_SIZES)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    source = f"HuggingFaceTB/SmolLM2-{arguments.size}-Instruct"
    local = LocalModel(source, device="cpu", precision=arguments.precision)
    OptionModel(local).complete_batch([OptionRequest("Warm up.", "AB")])
    for name in arguments.benchmarks:
        compare(name, source, local, arguments)
