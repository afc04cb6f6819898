"""`calibrant score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from calibrant.cli import options, run_options
from calibrant.errors import InputError
from calibrant.results.wording import printable

File = Annotated[
    str,
    Argument(metavar="CALLS.jsonl", help="Tool calls or transcripts; - is standard input."),
]
Output = Annotated[
    Path, Option("-o", "--output", metavar="OUT.jsonl", help="Write the rows with their scores.")
]
Surrogate = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="hf/NAME, or vllm/NAME or sglang/NAME with --surrogate-url. SmolLM2-1.7B by default.",
    ),
]
SurrogateUrl = Annotated[str | None, Option(metavar="URL", help="The surrogate's server.")]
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
Window = Annotated[
    int | None, Option(metavar="TOKENS", help="Read no more than this, to save time and memory.")
]
Device = Annotated[str | None, Option(metavar="NAME", help="Such as cpu or cuda:1.")]
Precision = Annotated[str | None, Option(metavar="NAME", help="float32, bfloat16 or float16.")]
Concurrency = Annotated[int, Option(metavar="N", help="The most steps in flight to a server.")]
By = Annotated[list[str] | None, Option(metavar="COL", help="Also report each value of a field.")]


def score(
    file: File,
    output: Output,
    surrogate: Surrogate = None,
    surrogate_url: SurrogateUrl = None,
    tools: Tools = None,
    actor: Actor = None,
    base_url: run_options.BaseUrl = None,
    samples: Samples = 5,
    window: Window = None,
    device: Device = None,
    precision: Precision = None,
    concurrency: Concurrency = 8,
    ray: run_options.Ray = None,
    quiet: run_options.Quiet = False,
    by: By = None,
    roles: options.Map = None,
    scale: options.Scale = None,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Score an agent's tool calls, and name the suspect argument.

    A small open model, the surrogate, does the scoring. Each row has messages, tools and calls,
    or is a transcript in OpenAI's or Anthropic's form. Run the same command again to resume.
    The output goes straight into audit and certify.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.surrogate.surrogates import DEFAULT_SURROGATE
    from calibrant.workflows.score import score as score_calls

    if output.resolve() in (path.resolve() for path in (report, csv) if path):
        raise InputError("Two outputs have the same name. Give each its own file.")
    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    delivery.prepare([file, *filter(None, [tools])])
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
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        resamples=resamples,
        seed=seed,
    )
    echo(f"Wrote {printable(str(output))}", err=True)
    delivery.send(result)
