"""Scoring a tool call, against plain forward passes, lm-eval, and itself with no cache.

    python benchmarks/score_speed.py DATA [passes] [episodes] [memory] [--model NAME]

Times are CPU seconds, which other programs disturb least. Loading is not timed.
"""

import argparse
import json
import random
import resource
from pathlib import Path

import torch
from peers import lm_eval_scores
from timing import cpu_seconds, in_own_process

from calibrant.models.local.loading import load
from calibrant.surrogate.evidence import Inquiry
from calibrant.surrogate.rows import read_rows
from calibrant.surrogate.surrogates import LocalSurrogate


def continuations(surrogate: LocalSurrogate, rows: list[dict]) -> list:
    """All that the readouts of these calls need scored."""
    steps = (row.step for row in read_rows(rows)[0])
    return [each for step in steps for each in Inquiry(step, surrogate.reader).continuations]


def cold(surrogate: LocalSurrogate, step) -> float:
    surrogate.scorer.forget()
    return cpu_seconds(surrogate.assess_step, step)


@torch.inference_mode()
def plain_passes(network, sequences) -> None:
    for tokens, wanted in sequences.items():
        network(torch.tensor([tokens]), use_cache=False, logits_to_keep=wanted).logits.log_softmax(
            -1
        )


def passes(data: Path, model: str, count: int) -> None:
    lines = (data / "actions/toolcalls.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in random.Random(0).sample(lines, count)]
    steps = [row.step for row in read_rows(rows)[0]]
    asked = continuations(LocalSurrogate(model), rows)
    # The spellings of the verdict share a pass, and logits are computed only where needed.
    sequences = {tuple(c.whole[:-1]): len(c.tokens) for c in asked}
    plain = cpu_seconds(plain_passes, load(model, precision="float32").network, sequences)
    print(f"{count} calls as {len(sequences)} plain float32 passes: {plain:.1f} s")
    pairs = [(each.context, each.tokens) for each in asked]
    for precision, target in (("float32", 3), ("bfloat16", 8)):
        surrogate = LocalSurrogate(model, precision=precision)
        cold(surrogate, steps[-1])
        ours = sum(cold(surrogate, step) for step in steps)
        peer, _ = lm_eval_scores(model, precision, pairs)
        print(
            f"{precision}, nothing cached: {ours:.1f} s; {plain / ours:.1f}× plain passes "
            f"(target {target}×); {peer.seconds / ours:.1f}× {peer.name} (target 2×)"
        )


def episode_steps(data: Path) -> list[list]:
    episodes = json.loads((data / "actions/tau_airline_episodes.json").read_bytes())
    random.Random(0).shuffle(episodes)
    tools = data / "actions/tau_airline_tools.json"
    acting = (each for each in episodes if any(turn.get("tool_calls") for turn in each["traj"]))
    return [[row.step for row in read_rows([each], tools)[0]] for each in acting]


def episodes(data: Path, model: str, count: int) -> None:
    surrogate = LocalSurrogate(model)
    steps = next(steps for steps in episode_steps(data) if len(steps) > count)[: count + 1]
    surrogate.assess_step(steps[0])
    warm = [cpu_seconds(surrogate.assess_step, step) for step in steps[1:]]
    colds = [cold(surrogate, step) for step in steps[1:]]
    for name, times in (("After the call before", warm), ("Cold", colds)):
        print(f"{name}:", *(f"{each:.1f} s" for each in times))
    print(f"Next call against the same call cold: {sum(colds) / sum(warm):.1f}× (target 5×)")


def memory(data: Path, model: str, _: int) -> None:
    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6

    surrogate = LocalSurrogate(model)
    step = max((steps[-1] for steps in episode_steps(data)), key=lambda s: len(str(s.messages)))
    surrogate.assess(step.messages[-1:], step.tools[:1], {"name": step.tools[0]["name"]})
    before = peak()
    (evidence,) = surrogate.complete_batch([step])
    print(
        f"{evidence.input_tokens:,} tokens: the peak grew from {before:.2f} to {peak():.2f} GB, "
        f"with {surrogate.scorer.cached_bytes / 1e9:.2f} GB cached"
    )


PARTS = {part.__name__: part for part in (passes, episodes, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["passes"], help=", ".join(PARTS))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--calls", type=int, default=1)
    given = parser.parse_args()
    for name in given.parts:
        in_own_process(PARTS[name], given.data, given.model, given.calls)
