"""Every feature, through each interface, on a small input, the usual one and ten times that.

Prints the tables of docs/benchmarks.md. Exits 1 if a row fails or grows faster than its job.
Needs Linux.
"""

import argparse
import compileall
import os
import platform
import secrets
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from decimal import Decimal
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from cases.case import CASES, Case, by_command, by_python
from cases.served import respond
from runner_speed import serving
from timing import Baseline, Cost, in_own_process

import calibrant

MODULES = ("arrays", "tables", "logs", "served", "local", "gating")
# Ten, with room for a sort's logarithm, for caches that a larger input outgrows, and for noise.
MOST_GROWTH = 15
# Below this, the ratio of two times is mostly noise.
MEASURABLE = 0.02

HEADINGS = ["Row", "Usual input", "Through", "Seconds: small / usual / ten times", "Growth", "MB"]
BESIDE_PEERS = """\
### Beside a peer

The peer is the fastest library tried that does the job or its main part, at its best settings.
**Higher is better**, and under 1× the peer is faster."""
BESIDE_FLOORS = """\
### Beside a floor

No peer does these jobs. A floor is a small part of the job that nothing could skip. **Lower is
better**, and 1× is the limit."""
LEGEND = f"""\
### Reading the tables

- Seconds are by the wall, from one run. Peak MB, CPU seconds and ratios are at ten times the usual
  size. Growth is the CPU time there over that at the usual size; ⚠ marks CPU time or memory that
  grew over {MOST_GROWTH}×.
- A command's figures include starting Python and loading any model. All others, those of peers and
  floors too, follow a first call. Over HTTP, the CPU and memory are the server's.
- ≈ marks a time that is scaled up from a part of the job.
- The tiny network has a real tokenizer and next to no layers, so its rows show what each library
  spends around a model. `ask-local` and `feedback` load it at every call. Ratios with real
  weights are on the features' own pages."""


class Row(NamedTuple):
    case: type[Case]
    costs: dict[str, list[Cost]]  # for each interface, by size
    baseline: Baseline
    is_peer: bool


def measure(case: type[Case], root: Path, url: str, seed: int, *, small_only: bool) -> Row:
    sizes = [case.small, case.small]  # the first is to warm up on
    sizes += [] if small_only else [case.usual, 10 * case.usual]
    jobs = [case(root, size, url, seed + at) for at, size in enumerate(sizes)]
    for job in jobs:
        job.folder.mkdir()
        with chdir(job.folder):
            job.write()
    costs = {"command": [by_command(job) for job in jobs[1:]]} if case.command else {}
    costs[case.through] = in_own_process(by_python, jobs)
    with chdir(jobs[-1].folder):
        peer = jobs[-1].peer()
        return Row(case, costs, peer or jobs[-1].floor(), peer is not None)


def outgrows(costs: list[Cost]) -> bool:
    usual, large = costs[-2:] if len(costs) > 1 else costs * 2
    growths = large.cpu / max(usual.cpu, MEASURABLE), large.megabytes / usual.megabytes
    return max(growths) > MOST_GROWTH


def figure(value: float) -> str:
    """To two significant digits: runs differ by more than that."""
    rounded = Decimal(f"{value:.1e}")
    return f"{rounded:,f}"


def lines(row: Row) -> Iterator[list[str]]:
    case, baseline = row.case, row.baseline
    about, beside = [f"`{case.name}`", case.input.format(case.usual)], baseline.name
    roughly = "≈" * baseline.is_scaled
    for through, costs in row.costs.items():
        large = costs[-1]
        growth = f"{large.cpu / costs[-2].cpu:.1f}×" if len(costs) > 1 else ""
        ratio = baseline.seconds / large.cpu if row.is_peer else large.cpu / baseline.seconds
        yield [
            *about,
            through,
            " / ".join(figure(cost.wall) for cost in costs),
            growth + " ⚠" * outgrows(costs),
            f"{large.megabytes:,.0f}",
            beside,
            f"{figure(large.cpu)} / {roughly}{figure(baseline.seconds)}",
            f"**{roughly}{figure(ratio)}×**",
        ]
        about, beside = ["", ""], ""


def show(rows: list[Row], preface: str, headings: list[str]) -> None:
    if rows:
        print(f"{preface}\n\n| {' | '.join(HEADINGS + headings)} |")
        print("|---|---|---|---|--:|--:|---|--:|--:|")
        for row in rows:
            for cells in lines(row):
                print(f"| {' | '.join(cells)} |")
        print()


def chosen_cases(parser: argparse.ArgumentParser, patterns: list[str]) -> list[type[Case]]:
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"No row is called {pattern}. They are: {', '.join(CASES)}.")
    chosen = [case for name, case in CASES.items() if any(fnmatch(name, p) for p in patterns)]
    return sorted(chosen, key=lambda case: case.name)


def main() -> int:
    for module in MODULES:
        import_module(f"cases.{module}")
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(CASES)}.")
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns like 'logs-*'")
    parser.add_argument("--small", action="store_true", help="the small inputs alone, as a check")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="a new one")
    options = parser.parse_args()
    chosen = chosen_cases(parser, options.rows)
    # As pip would have. Where Python may not write bytecode, a checkout compiles at every start.
    compileall.compile_dir(Path(calibrant.__file__).parent, quiet=1)
    start, rows, faults = time.perf_counter(), [], []
    with (
        tempfile.TemporaryDirectory() as root,
        serving(0, respond) as url,
        redirect_stdout(sys.stderr),
    ):
        for at, case in enumerate(chosen, 1):
            print(f"{time.perf_counter() - start:3.0f} s: {case.name} ({at} of {len(chosen)})")
            try:
                rows.append(measure(case, Path(root), url, options.seed, small_only=options.small))
            except Exception:  # the other rows are still worth having
                traceback.print_exc()
                faults.append(f"`{case.name}` failed")
    faults += [f"`{r.case.name}` grew" for r in rows if any(map(outgrows, r.costs.values()))]
    beside_peers, beside_floors = ([r for r in rows if r.is_peer is is_] for is_ in (True, False))
    show(beside_peers, BESIDE_PEERS, ["Peer", "CPU seconds: ours / peer's", "Times faster"])
    show(beside_floors, BESIDE_FLOORS, ["Floor", "CPU seconds: ours / floor", "Times the floor"])
    print(
        f"{LEGEND}\n\nFlagged: {'; '.join(faults) or 'none'}. Seed {options.seed}; "
        f"{len(os.sched_getaffinity(0))} cores of {platform.machine()}; "
        f"Python {platform.python_version()}; {time.perf_counter() - start:.0f} s in all."
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
