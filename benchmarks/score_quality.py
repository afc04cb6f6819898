"""How well `calibrant score` ranks right tool calls above wrong ones, on public labelled calls.

    python benchmarks/score_quality.py DATA FOLDER [--sets plain live code] [--each 40]

A call takes seconds, so each set is sampled: as many wrong calls as right ones, which leaves
AUROC unbiased. A larger `--each` extends the same sample, and reuses the journal in FOLDER.
"""

import argparse
import hashlib
import json
import random
import subprocess
import sys
from pathlib import Path

SETS = {
    "plain": ("toolcalls.jsonl", lambda row: not row["category"].startswith("live_")),
    "live": ("toolcalls.jsonl", lambda row: row["category"].startswith("live_")),
    "code": ("code.jsonl", lambda row: True),
}


def half(item: str) -> str:
    """The prompt and the score's formula were chosen on the tuning half alone."""
    return "judging" if hashlib.sha256(item.encode()).digest()[0] % 2 else "tuning"


def sample(data: Path, name: str, which: str, each: int) -> list[dict]:
    file, belongs = SETS[name]
    rows = map(json.loads, (data / "actions" / file).read_bytes().splitlines())
    rows = [row for row in rows if belongs(row) and half(row["item"]) == which]
    random.Random(0).shuffle(rows)
    return [row for ok in (True, False) for row in [r for r in rows if r["correct"] == ok][:each]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=["plain"])
    parser.add_argument("--half", choices=["tuning", "judging"], default="judging")
    parser.add_argument("--each", type=int, default=4, help="right calls, and wrong ones")
    given, for_score = parser.parse_known_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for name in given.sets:
        calls, scored = (given.folder / f"{name}{end}.jsonl" for end in ("", "-scored"))
        rows = sample(given.data, name, given.half, given.each)
        calls.write_text("".join(json.dumps(row) + "\n" for row in rows))
        print(f"\n{name}: {len(rows)} calls of the {given.half} half", flush=True)
        command = [sys.executable, "-m", "calibrant", "score", calls, "-o", scored, *for_score]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
