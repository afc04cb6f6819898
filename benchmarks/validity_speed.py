"""Options' log-probabilities for an audit, beside lm-eval on the same weights, in CPU time.

python benchmarks/validity_speed.py [--items 4] [--size 135M] [--precision float32]
"""

import argparse
import os
import time
from pathlib import Path

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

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


def timed(call, *arguments, **options):
    start = time.process_time()
    return call(*arguments, **options), time.process_time() - start


def compare(name, local, peer, arguments):
    path = Path(os.environ["CALIBRANT_REFERENCE_DATA"], FILES[name])
    (benchmark,) = load_benchmarks([published(name)], [path])
    shown = [each.shown for each in variants(benchmark, arguments.items, arguments.seed)]
    requests = [OptionRequest(each.prompt, each.options) for each in shown if each]
    model = OptionModel(local)
    pairs = [
        (model.context(request.prompt), f" {option}") if request.prompt else ("", option)
        for request in requests
        for option in request.options
    ]
    instances = [Instance("loglikelihood", {}, pair, at) for at, pair in enumerate(pairs)]
    scores, ours = timed(model.complete_batch, requests)
    logprobs = [logprob for each in scores for logprob in each.logprobs]
    times = {}
    for peer.batch_size_per_gpu in arguments.batch_sizes:
        found, times[peer.batch_size_per_gpu] = timed(peer.loglikelihood, instances, True)
    gap = max(abs(mine - theirs) for mine, (theirs, _) in zip(logprobs, found, strict=True))
    best = min(times, key=times.get)
    print(
        f"{name}: {len(requests)} prompts in {ours:.2f} s; lm-eval {times[best]:.2f} s at batch "
        f"size {best}; {times[best] / ours:.2f}× as fast; largest difference {gap:.1e}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmarks", nargs="*", default=["truthfulqa"])
    parser.add_argument("--items", type=int, default=4)
    parser.add_argument("--size", default="135M")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    source = f"HuggingFaceTB/SmolLM2-{arguments.size}-Instruct"
    local = LocalModel(source, device="cpu", precision=arguments.precision)
    peer = HFLM(source, device="cpu", dtype=arguments.precision)
    OptionModel(local).complete_batch([OptionRequest("Warm up.", "AB")])
    peer.loglikelihood([Instance("loglikelihood", {}, ("Warm", " up"), 0)], True)
    for name in arguments.benchmarks:
        compare(name, local, peer, arguments)
