"""`calibrant check`."""

from typing import Annotated

from typer import Argument, Option

import calibrant
from calibrant.cli import options

PolicyFile = Annotated[str, Argument(metavar="POLICY", help="Written by `calibrant certify -o`.")]
Require = Annotated[
    list[str] | None,
    Option(
        "--require",
        metavar="TEST",
        help='Exit 1 unless every model\'s whole interval meets it, as in "accepted_error<=5%".',
    ),
]


def check(
    policy: PolicyFile,
    files: options.Files,
    roles: options.Map = None,
    scale: options.Scale = None,
    require: Require = None,
    report: options.Report = None,
    csv: options.Csv = None,
    json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Say whether a policy still holds on new answers.

    With labels it tests the guarantee. Without them it looks for a shift in the scores.
    """
    from calibrant.cli.deliver import Delivery

    delivery = Delivery(json=json, report=report, csv=csv, figures=None)
    delivery.prepare([policy, *files])
    result = calibrant.check(
        policy,
        files,
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        require=require,
        seed=seed,
    )
    delivery.send(result)
