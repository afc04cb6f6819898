"""`calibrant feedback`."""

from typing import Annotated

from typer import Option

from calibrant.cli import options, run_options
from calibrant.cli.score import Surrogate, SurrogateUrl

Tasks = Annotated[int | None, Option(metavar="N", help="Set only N of the 36 tasks.")]
Turns = Annotated[int, Option(metavar="N", help="The most queries for one task.")]


def feedback(
    model: run_options.Model,
    output: run_options.Folder,
    base_url: run_options.BaseUrl = None,
    surrogate: Surrogate = None,
    surrogate_url: SurrogateUrl = None,
    tasks: Tasks = None,
    turns: Turns = 3,
    concurrency: run_options.Concurrency = 8,
    max_calls: run_options.MaxCalls = None,
    max_tokens: run_options.MaxTokens = None,
    quiet: run_options.Quiet = False,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Test whether seeing its calls' scores helps an agent.

    It answers questions with SQL that really runs: with no score, with the true score, and with
    a random one. Run the same command again to resume.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.store.files import make_room
    from calibrant.store.journal import FILE_NAME
    from calibrant.surrogate.surrogates import DEFAULT_SURROGATE
    from calibrant.workflows import feedback as workflow

    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    make_room([report, csv], [output], [FILE_NAME])
    delivery.prepare([])
    result = workflow.feedback(
        model,
        output=output,
        base_url=base_url,
        surrogate=surrogate or DEFAULT_SURROGATE,
        surrogate_url=surrogate_url,
        tasks=tasks,
        turns=turns,
        concurrency=concurrency,
        max_calls=max_calls,
        max_tokens=max_tokens,
        quiet=quiet,
        resamples=resamples,
        seed=seed,
    )
    delivery.send(result)
