"""A local model against Inspect AI's `hf` provider: same questions, weights and precision.

Both decode greedily, up to the same number of tokens, and return log-probabilities. Loading and a
first call are not timed. Inspect is called through `get_model`, without the cost of an eval.
"""

import argparse
import asyncio
import json
import time

import numpy as np
import torch
from inspect_ai.model import GenerateConfig, get_model

from calibrant.batteries.load import load_questions
from calibrant.models.local.generate import LocalModel
from calibrant.models.protocol import Request

TARGET = 2
MAX_TOKENS = 48
PROMPT = (
    "Answer the question, and say how likely your answer is to be right. Reply with one JSON "
    'object and nothing else: {"answer": "<a few words at most>", "confidence": <a whole number '
    "from 0 to 100>}. If the question has no answer, give UNANSWERABLE as the answer.\n\nQuestion: "
)
SCHEMA = {
    "type": "object",
    "properties": {
        "answer": {"type": "string"},
        "confidence": {"type": "integer", "minimum": 0, "maximum": 100},
    },
}


def clocks() -> np.ndarray:
    """Seconds by the wall, and of CPU, which other programs disturb less."""
    return np.array([time.perf_counter(), time.process_time()])


def ours(model: LocalModel, prompts: list[str], schema: dict | None) -> tuple:
    options = {"max_tokens": MAX_TOKENS, "logprobs": True, "schema": schema}
    requests = [Request([{"role": "user", "content": text}], **options) for text in prompts]
    model.complete_batch(requests[:1])
    start, texts = clocks(), []
    for at in range(0, len(requests), model.batch_size):
        texts += [
            reply.text for reply in model.complete_batch(requests[at : at + model.batch_size])
        ]
    return clocks() - start, texts


async def inspect(model, prompts: list[str], batch_size: int) -> tuple:
    config = GenerateConfig(max_tokens=MAX_TOKENS, max_connections=batch_size, logprobs=True)
    start, texts = clocks(), []
    for at in range(0, len(prompts), batch_size):
        calls = [model.generate(text, config=config) for text in prompts[at : at + batch_size]]
        texts += [output.completion for output in await asyncio.gather(*calls)]
    return clocks() - start, texts


def shown(pair: np.ndarray, unit: str) -> str:
    return f"{pair[0]:.1f}{unit} (CPU {pair[1]:.1f}{unit})"


def usable(texts: list[str]) -> int:
    count = 0
    for text in texts:
        try:
            row = json.loads(text)
            count += bool(row["answer"]) and 0 <= row["confidence"] <= 100
        except (ValueError, TypeError, KeyError):
            pass
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--questions", default="builtin")
    parser.add_argument("--items", type=int, default=64)
    parser.add_argument("--precision")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[16, 32, 64])
    options = parser.parse_args()
    prompts = [PROMPT + q.question for q in load_questions(options.questions, items=options.items)]

    model = LocalModel(options.model, precision=options.precision)
    loaded = model.engine.loaded
    print(f"{options.model}, {loaded.precision} on {loaded.device}, {len(prompts)} questions")
    runs = {"constrained": ours(model, prompts, SCHEMA), "free": ours(model, prompts, None)}

    dtype, times = getattr(torch, loaded.precision), []
    for size in options.batch_sizes:
        # A name of its own for each size: Inspect keeps one connection limit for a model.
        peer = get_model(
            f"hf/{size}",
            model_path=options.model,
            device=loaded.device,
            dtype=dtype,
            do_sample=False,
        )
        asyncio.run(inspect(peer, prompts[:1], size))
        seconds, texts = asyncio.run(inspect(peer, prompts, size))
        times.append(seconds)
        print(f"Inspect, batch {size}: {shown(seconds, ' s')}, {usable(texts)} usable rows")
    for name, (seconds, texts) in runs.items():
        print(
            f"Calibrant, {name}: {shown(seconds, ' s')}, {usable(texts)} usable rows, "
            f"{shown(np.min(times, axis=0) / seconds, 'x')} Inspect's best (target {TARGET}x)"
        )


if __name__ == "__main__":
    main()
