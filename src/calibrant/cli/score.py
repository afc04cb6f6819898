"""`calibrant score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import deliver, options, run_options

File = Annotated[
    str,
    Argument(metavar="CALLS.jsonl", help="Tool calls or transcripts; - is standard input."),
]
Output = Annotated[
    Path, Option("-o", "--output", metavar="OUT.jsonl", help="Write the rows with their scores.")
]
Tools = Annotated[
    str | None, Option(metavar="TOOLS.json", help="The tools of the rows that list none.")
]
Actor = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="Also ask the acting model for its confidence, and to make each call again.",
    ),
]
Samples = Annotated[int, Option(metavar="K", help="How many times the actor makes each call.")]
By = Annotated[list[str] | None, Option(metavar="COL", help="Also report each value of a field.")]


def score(
    *,
    file: File,
    output: Output,
    surrogate: run_options.Surrogate = None,
    surrogate_url: run_options.SurrogateUrl = None,
    tools: Tools = None,
    actor: Actor = None,
    base_url: run_options.BaseUrl = None,
    samples: Samples = 5,
    window: run_options.Window = None,
    device: run_options.Device = None,
    precision: run_options.Precision = None,
    concurrency: run_options.Concurrency = 8,
    ray: run_options.Ray = None,
    quiet: run_options.Quiet = False,
    by: By = None,
    reading: options.Reading,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Score an agent's tool calls, and name the suspect argument.

    A small open model, the surrogate, does the scoring. Each row has messages, tools and calls,
    or is a transcript in OpenAI's or Anthropic's form. Run the same command again to resume.
    The output goes straight into audit and certify.
    """
    from calibrant.surrogate.surrogates import DEFAULT_SURROGATE
    from calibrant.workflows.score import score as score_calls

    delivery.prepare(file, tools, outputs=[output])
    result = score_calls(
        file,
        output=output,
        surrogate=surrogate or DEFAULT_SURROGATE,
        surrogate_url=surrogate_url,
        tools=tools,
        actor=actor,
        base_url=base_url,
        samples=samples,
        window=window,
        device=device,
        precision=precision,
        concurrency=concurrency,
        ray=ray,
        quiet=quiet,
        by=by,
        **reading,
        **draws,
    )
    delivery.send(result, output)
