"""Every feature, through each interface, on a small input, the usual one and ten times that.

Prints one Markdown table. Exits 1 if a row fails or grows faster than its job. Needs Linux.
"""

import argparse
import compileall
import os
import platform
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import everything_models
import everything_tables
from everything_case import Case, Cost, by_command, by_python, write_inputs
from runner_speed import serving
from timing import in_own_process

import calibrant

CASES = [*everything_tables.CASES, *everything_models.CASES]
# Room for a sort's logarithm, for caches that a larger input outgrows, and for noise.
SLACK = 1.5
# Below this, the ratio of two times is mostly noise.
MEASURABLE = 0.02

HEADINGS = ["Feature", "Through", "Usual input", "Small", "Usual", "Ten times", "Growth"]
HEADINGS += ["Baseline", "Its CPU at ten times", "Ratio"]
LEGEND = f"""\
Each size gives wall seconds / CPU seconds / peak MB, from one run. The small input is a tenth of
the usual one or less. A command's figures include starting Python and loading any model; those
through Python and HTTP follow a first call, and over HTTP the CPU and memory are the server's.
Growth is CPU time at ten times the size over that at the usual size, and is flagged with ⚠ where it
or memory's is over {SLACK} times the job's. A baseline is a floor that does less than the feature.
Ratio is the feature's CPU time over the baseline's."""


def outgrows(case: type[Case], usual: Cost, large: Cost) -> bool:
    growths = large.cpu / max(usual.cpu, MEASURABLE), large.megabytes / usual.megabytes
    return max(growths) > SLACK * case.job_growth


def rows_of(case: type[Case], root: Path, url: str, seed: int) -> Iterator[list[str]]:
    sizes = (case.small, case.small, case.usual, 10 * case.usual)  # the first is to warm up on
    jobs = [case(root, size, url, seed + at) for at, size in enumerate(sizes)]
    in_own_process(write_inputs, jobs)
    costs, floor = in_own_process(by_python, jobs)
    interfaces = {"command": [by_command(job) for job in jobs[1:]]} if case.command else {}
    for through, (small, usual, large) in (interfaces | {case.through: costs}).items():
        growth = f"{large.cpu / usual.cpu:.1f}×" + " ⚠" * outgrows(case, usual, large)
        growth += f" (job {case.job_growth}×)" * (case.job_growth != Case.job_growth)
        sized = [
            case.name,
            through,
            case.input.format(case.usual),
            *map(str, (small, usual, large)),
        ]
        yield [*sized, growth, case.baseline, f"{floor:.3f}", f"{large.cpu / floor:,.1f}×"]


def show(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    features = sorted({case.feature() for case in CASES})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        choices=dict.fromkeys([*features, *(case.name for case in CASES)]),
        metavar="NAME",
        help=f"a row's name, or all rows of a feature: {', '.join(features)}; repeatable",
    )
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="a new one")
    options = parser.parse_args()
    chosen = [c for c in CASES if not options.only or {c.name, c.feature()} & {*options.only}]
    # As pip would have. Where Python may not write bytecode, a checkout compiles at every start.
    compileall.compile_dir(Path(calibrant.__file__).parent, quiet=1)
    start, faults = time.perf_counter(), []
    show(HEADINGS)
    print("|---" * len(HEADINGS) + "|")
    with tempfile.TemporaryDirectory() as root, serving(0, everything_models.respond) as url:
        for case in chosen:
            try:
                for row in rows_of(case, Path(root), url, options.seed):
                    show(row)
                    faults += [f"{row[0]} ({row[1]})"] * ("⚠" in "".join(row))
            except Exception as error:  # the other rows are still worth having
                show([case.name, "failed", *[""] * (len(HEADINGS) - 2)])
                print(f"{case.name}: {error!r}", file=sys.stderr)
                faults.append(f"{case.name} (failed)")
    print(f"\n{LEGEND}\n\nFlagged: {'; '.join(faults) or 'none'}.")
    print(
        f"Seed {options.seed}; {len(os.sched_getaffinity(0))} cores of {platform.machine()}; "
        f"Python {platform.python_version()}; {time.perf_counter() - start:.0f} s in all."
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
