"""`calibrant certify`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import calibrant
from calibrant.cli import deliver, options
from calibrant.cli.progress import working

Signals = Annotated[
    list[str] | None,
    Option("--signal", metavar="COL", help="A column to choose among; its sign is found for it."),
]
Mates = Annotated[
    int, Option(metavar="N", help="Let each model ask up to N others, and count who agrees.")
]
Pooled = Annotated[bool, Option("--pooled", help="One rule for all rows, whatever their model.")]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="Certify only this one; the rest can still be mates."),
]
Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="POLICY.json", help="Write the policy; exit 1 if none."),
]


def certify(
    *,
    files: options.Files,
    max_error: options.MaxError = "5%",
    signal: Signals = None,
    mates: Mates = 0,
    pooled: Pooled = False,
    model: Models = None,
    output: Output = None,
    reading: options.Reading,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Certify a threshold for each model, and write a policy.

    The guarantee covers every choice: signals, signs, weights, mates and threshold.
    --signal, --model, --map and --scale repeat.
    """
    delivery.prepare(*files, outputs=[output])
    if output:
        deliver.check_format("-o", output, ".json")
    with working("Certifying"):
        result = calibrant.certify(
            files,
            max_error=max_error,
            signal=signal,
            mates=mates,
            pooled=pooled,
            model=model,
            **reading,
            **draws,
        )
    if output and result.policy:
        result.save_policy(output)
    delivery.send(result, output if result.policy else None)
    if output and not result.policy:
        fate = "was left as it was" if output.exists() else "was not written"
        deliver.tell(f"Nothing certifies, so {output} {fate}.")
        raise Exit(1)
