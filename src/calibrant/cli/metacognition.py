"""`calibrant metacognition`."""

import re
from typing import Annotated

from typer import Argument, Option

import calibrant
from calibrant.cli import deliver, options
from calibrant.cli.progress import working
from calibrant.errors import InputError

Files = Annotated[
    list[str] | None,
    Argument(metavar="FILE", help="Answers, in any format that `audit` reads."),
]
MedianSplit = Annotated[
    bool,
    Option("--median-split", help="Fit meta-d′ to open questions too. For replication only."),
]
CountsS1 = Annotated[
    str | None,
    Option(
        "--nr-s1",
        metavar="N,N,...",
        help='In place of files: the responses to S1, from "surely S1" to "surely S2". '
        "With --median-split, the wrong answers in each bin.",
    ),
]
CountsS2 = Annotated[
    str | None,
    Option("--nr-s2", metavar="N,N,...", help="The same for S2, or for the right answers."),
]
Versus = Annotated[
    str | None, Option(metavar="MODEL", help="The model to compare the others with.")
]


def metacognition(
    *,
    files: Files = None,
    by: options.By = None,
    signal: options.Signals = None,
    median_split: MedianSplit = False,
    nr_s1: CountsS1 = None,
    nr_s2: CountsS2 = None,
    reading: options.Reading,
    versus: Versus = None,
    delivery: deliver.Everywhere,
    resamples: options.Resamples = 10_000,
    seed: options.Seed = 0,
) -> None:
    """Measure how much confidence knows about being right.

    Gives meta-I₂ᵣ, AUROC₂ and the z-ROC for any signal, and meta-d′ and the M-ratio for a
    two-choice task. --by domain finds blind spots. Data sets are kept apart, and temperatures
    are compared with 1.0 to tell policy from capacity.
    """
    counted = nr_s1 is not None or nr_s2 is not None
    counts = (_counts("--nr-s1", nr_s1), _counts("--nr-s2", nr_s2)) if counted else None
    delivery.prepare(*files or ())
    with working("Analysing"):
        result = calibrant.metacognition(
            files or None,
            counts=counts,
            by=by,
            signal=signal,
            **reading,
            median_split=median_split,
            versus=versus,
            resamples=resamples,
            seed=seed,
        )
    delivery.send(result)


def _counts(flag: str, written: str | None) -> list[float]:
    if written is None:
        raise InputError(f"Counts need {flag} too.")
    try:
        return [float(each) for each in re.split(r"\s*[,;]\s*|\s+", written.strip("[]() "))]
    except ValueError as error:
        raise InputError(f"{flag} {written}: write the counts as in 52,32,35,37.") from error
