"""`calibrant score` with and without `--ray local`, on the same calls and the same cores.

    python benchmarks/ray_overhead.py DATA [--minutes 5] [--model NAME]

Both are timed as whole commands, so Ray's start and end count. The target, an overhead under 15%,
is for a job of five minutes: in a shorter one, the start weighs more.
"""

import argparse
import json
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import command, in_own_process

TRIAL_CALLS = 8


def distinct_calls(path: Path) -> list[bytes]:
    """Shuffled. A repeated call is scored once, so it would shorten the job."""
    rows = ((json.loads(line), line) for line in path.read_bytes().splitlines())
    lines = {json.dumps([r["messages"], r["calls"]], sort_keys=True): line for r, line in rows}
    return random.Random(0).sample(list(lines.values()), len(lines))


def seconds_per_call(model: str, lines: list[bytes]) -> float:
    from calibrant.surrogate.rows import read_rows
    from calibrant.surrogate.surrogates import open_surrogate

    surrogate = open_surrogate(model)
    first, *steps = (row.step for row in read_rows(list(map(json.loads, lines)))[0])
    surrogate.assess_step(first)
    start = time.perf_counter()
    for step in steps:
        surrogate.assess_step(step)
    return (time.perf_counter() - start) / len(steps)


def scored(calls: Path, name: str, *options: str) -> tuple[float, list[float]]:
    output = calls.with_name(f"{name}.jsonl")
    took = command("score", calls, "-o", output, *options).wall
    return took, [json.loads(line)["score"] or 0 for line in output.read_bytes().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=0.25, help="of scoring, without Ray")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    given = parser.parse_args()
    model = f"hf/{given.model}"
    lines = distinct_calls(given.data / "actions/toolcalls.jsonl")
    each = in_own_process(seconds_per_call, model, lines[: TRIAL_CALLS + 1])
    count = max(round(60 * given.minutes / each), 1)
    if count > len(lines):
        sys.exit(f"The {len(lines):,} calls would not last that long. Give a larger --model.")
    with TemporaryDirectory() as folder:
        calls = Path(folder, "calls.jsonl")
        calls.write_bytes(b"\n".join(lines[:count]))
        alone, expected = scored(calls, "alone", "--surrogate", model)
        on_ray, found = scored(calls, "ray", "--surrogate", model, "--ray", "local")
    gap = max(abs(one - other) for one, other in zip(expected, found, strict=True))
    print(f"{count:,} calls with {given.model}: {alone:.1f} s alone, {on_ray:.1f} s on Ray")
    print(f"Overhead {on_ray - alone:.1f} s, {on_ray / alone - 1:.1%} (target under 15% at 300 s)")
    print(f"Largest difference in a score: {gap:.2g}")


if __name__ == "__main__":
    main()
