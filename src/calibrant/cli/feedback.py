"""`calibrant feedback`."""

from typing import Annotated

from typer import Option

from calibrant.cli import deliver, options, run_options

Tasks = Annotated[int | None, Option(metavar="N", help="Set only N of the 36 tasks.")]
Turns = Annotated[int, Option(metavar="N", help="The most queries for one task.")]


def feedback(
    *,
    model: run_options.Model,
    output: run_options.Folder,
    base_url: run_options.BaseUrl = None,
    surrogate: run_options.Surrogate = None,
    surrogate_url: run_options.SurrogateUrl = None,
    tasks: Tasks = None,
    turns: Turns = 3,
    pace: run_options.Pace,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Test whether seeing its calls' scores helps an agent.

    It answers questions with SQL that really runs: with no score, with the true score, and with
    a random one. Run the same command again to resume.
    """
    from calibrant.store.journal import FILE_NAME
    from calibrant.surrogate.surrogates import DEFAULT_SURROGATE
    from calibrant.workflows import feedback as workflow

    delivery.prepare(runs=[output], own_files=[FILE_NAME])
    result = workflow.feedback(
        run_options.only(model) or "",
        output=output,
        base_url=base_url,
        surrogate=surrogate or DEFAULT_SURROGATE,
        surrogate_url=surrogate_url,
        tasks=tasks,
        turns=turns,
        **pace,
        **draws,
    )
    delivery.send(result)
