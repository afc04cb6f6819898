"""An Inspect log, against Inspect's own reader: `python benchmarks/log_speed.py [SAMPLES]`."""

import sys
import tempfile
from pathlib import Path

from timing import in_own_process, seconds

from calibrant.tables.read import read_answers

TARGET = 3


def write_log(folder: str, samples: int) -> str:
    """Inspect runs a few samples, and then writes a log of many copies with their own texts."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes

    def reply(*_):
        output = ModelOutput.from_content("mockllm/model", "Answer: 7\nConfidence: 80%")
        output.usage = ModelUsage()
        return output

    task = Task(dataset=[Sample("What is 3 + 4?", target=t) for t in "778"], scorer=includes())
    model = get_model("mockllm/model", custom_outputs=reply)
    log = read_eval_log(eval(task, model=model, log_dir=folder, display="none")[0].location)
    seeds, log.samples = log.samples, []
    for number in range(samples):
        seed = seeds[number % len(seeds)]
        text = f"Adding gives {number + 4}.\nAnswer: {number + 4}\nConfidence: {number % 101}%"
        output = ModelOutput.from_content("mockllm/model", text)
        own = {"id": number + 1, "input": f"What is {number} + 4?", "output": output}
        log.samples.append(seed.model_copy(update=own))
    path = str(Path(folder, "large.eval"))
    write_eval_log(log, path)
    return path


def inspect_seconds(path: str) -> float:
    from inspect_ai.log import read_eval_log

    return seconds(lambda: read_eval_log(path), repeats=1)


def main(samples: int = 10_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = in_own_process(write_log, folder, samples)
        assert read_answers(path).frame["signal:confidence"].count() == samples
        ours = seconds(lambda: read_answers(path), repeats=3)
        theirs = in_own_process(inspect_seconds, path)
    print(
        f"{samples:,} samples: Calibrant {ours:.2f} s, replies parsed; "
        f"read_eval_log {theirs:.2f} s; {theirs / ours:.1f}× faster (target {TARGET}×)"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
