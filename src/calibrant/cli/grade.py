"""`calibrant grade`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

import calibrant
from calibrant.cli import deliver, options, run_options
from calibrant.cli.progress import working

Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="OUT.csv", help="Write the rows with their grades."),
]
Against = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Compare the grades with these labels, such as people's."),
]
JudgedBy = Annotated[
    list[str] | None,
    Option(metavar="COL=MODEL", help="Compare with a model's labels, and test its self-leniency."),
]
SpotCheck = Annotated[
    Path | None,
    Option(metavar="SHEET.csv", help="Write 100 random rows for a person to label."),
]


def grade(
    *,
    files: options.Files,
    output: Output = None,
    judge: run_options.Judge = None,
    base_url: run_options.BaseUrl = None,
    pace: run_options.Pace,
    against: Against = None,
    judged_by: JudgedBy = None,
    spot_check: SpotCheck = None,
    reading: options.Reading,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Mark each answer right or wrong, and check the marks.

    Each row has an answer or a reply, and a gold answer; " | " separates aliases.
    A judge's replies are kept in OUT.csv.judge, so that none is bought twice.
    --against, --judged-by and --map repeat.
    """
    delivery.prepare(*files, outputs=[output, spot_check])
    with nullcontext() if judge or pace["quiet"] else working("Grading"):  # a judge has its own bar
        result = calibrant.grade(
            files,
            output=output,
            judge=judge,
            base_url=base_url,
            against=against,
            judged_by=options.assignments("--judged-by", judged_by),
            **pace,
            **reading,
            **draws,
        )
    if spot_check:
        result.save_spot_check(spot_check)
    delivery.send(result, spot_check)
    if output:
        kept = " and ".join(result.kept_columns)
        deliver.tell(f"Wrote {output}" + (kept and f"; what the grades replaced is kept as {kept}"))
    else:
        deliver.tell("Add -o OUT.csv to keep the grades.")
