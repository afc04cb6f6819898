"""A local model against Inspect AI's `hf` provider: same questions, weights and precision.

Both decode greedily, up to the same number of tokens, and return log-probabilities. Times are CPU
seconds. Loading and a first call are not timed.
"""

import argparse
import json

import torch
from peers import inspect_generates
from timing import cpu_seconds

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


def ours(model: LocalModel, prompts: list[str], schema: dict | None) -> tuple:
    options = {"max_tokens": MAX_TOKENS, "logprobs": True, "schema": schema}
    requests = [Request([{"role": "user", "content": text}], **options) for text in prompts]
    model.complete_batch(requests[:1])
    texts = []

    def generate():
        for at in range(0, len(requests), model.batch_size):
            texts.extend(r.text for r in model.complete_batch(requests[at : at + model.batch_size]))

    return cpu_seconds(generate), texts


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

    loading, times = {"device": loaded.device, "dtype": getattr(torch, loaded.precision)}, []
    for size in options.batch_sizes:
        seconds, texts = inspect_generates(options.model, prompts, MAX_TOKENS, size, **loading)
        times.append(seconds)
        print(f"Inspect, batch {size}: {seconds:.1f} s, {usable(texts)} usable rows")
    for name, (seconds, texts) in runs.items():
        print(
            f"Calibrant, {name}: {seconds:.1f} s, {usable(texts)} usable rows, "
            f"{min(times) / seconds:.1f}× Inspect's best (target {TARGET}×)"
        )


if __name__ == "__main__":
    main()
