"""`calibrant panel`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import calibrant
from calibrant.cli import deliver, options
from calibrant.cli.progress import working
from calibrant.errors import InputError

Members = Annotated[
    list[str] | None,
    Option(metavar="A,B,C", help="The models on the panel. All of them by default."),
]
DropIncomplete = Annotated[
    bool, Option("--drop-incomplete", help="Leave out models that miss too many of the items.")
]
Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="OUT.csv", help="Write each answer with its agreement."),
]
Size = Annotated[
    int | None, Option(metavar="N", help="Search for the best panel of N models. 3 by default.")
]
Cost = Annotated[
    list[str] | None, Option(metavar="MODEL=PRICE", help="What one call to a model costs.")
]
Budget = Annotated[
    float | None, Option(metavar="PRICE", help="The most the best panel may cost per answer.")
]
Coding = Annotated[
    str, Option(metavar="NAME", help="label-leaking adds a published coding, for replication only.")
]


def panel(
    *,
    files: options.Files,
    members: Members = None,
    drop_incomplete: DropIncomplete = False,
    output: Output = None,
    size: Size = None,
    cost: Cost = None,
    budget: Budget = None,
    coding: Coding = "label-free",
    signal: options.Signals = None,
    reading: options.Reading,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Test whether other models' agreement beats confidence.

    Each row is one model's answer to one item. Several answers from one model give its
    self-consistency. Without labels, -o still writes the signals.
    """
    delivery.prepare(*files, outputs=[output])
    with working("Comparing answers"):
        result = calibrant.panel(
            files,
            members=members and ",".join(members),
            drop_incomplete=drop_incomplete,
            output=output,
            size=size,
            cost=_prices(cost),
            budget=budget,
            coding=coding,
            signal=signal,
            **reading,
            **draws,
        )
    delivery.send(result, output)


def _prices(given: list[str] | None) -> dict[str, float]:
    prices = {}
    for model, price in options.assignments("--cost", given).items():
        try:
            prices[model] = float(price)
        except ValueError:
            raise InputError(
                f"--cost {model}={price}: give a plain number, such as 0.25."
            ) from None
    return prices
