"""`calibrant ladder`."""

from typing import Annotated

from typer import Argument, Option

from calibrant.cli import deliver, options, run_options

Files = Annotated[
    list[str] | None,
    Argument(metavar="FILE", help="A ladder's folder, or rows collected elsewhere: no calls."),
]
Questions = Annotated[
    str | None,
    Option(metavar="FILE", help="Questions with a domain column. The built-in ones by default."),
]
Items = Annotated[int | None, Option(metavar="N", help="Questions in each arm. 315 by default.")]
HeldOut = Annotated[
    int | None, Option(metavar="N", help="Other questions, for the profile. 315 by default.")
]
Replicates = Annotated[
    int | None, Option(metavar="N", help="Calls for each item and arm: 2, or 1 for a local model.")
]
TopicLabels = Annotated[
    bool | None,
    Option("--topic-labels/--no-topic-labels", help="Name each item's domain. On by default."),
]
ManipulationItems = Annotated[
    int | None, Option(metavar="N", help="Items for 0% against 95%. 63 by default; 0 for none.")
]
Judge = Annotated[
    str | None,
    Option("--judge", metavar="MODEL", help="Does the forgery check, and settles doubtful grades."),
]
Swap = Annotated[
    str | None,
    Option(metavar="MODEL|PROFILE.json", help="Add an arm with another model's profile."),
]
ForgeryDetection = Annotated[
    float | None,
    Option(metavar="SHARE", help="For rows from elsewhere: how often a judge spotted the forgery."),
]


def ladder(
    *,
    files: Files = None,
    model: run_options.Model = None,
    output: run_options.FolderOrNone = None,
    base_url: run_options.BaseUrl = None,
    questions: Questions = None,
    items: Items = None,
    held_out: HeldOut = None,
    replicates: Replicates = None,
    topic_labels: TopicLabels = None,
    manipulation_items: ManipulationItems = None,
    judge: Judge = None,
    swap: Swap = None,
    trust: run_options.Trust = None,
    reply_tokens: run_options.ReplyTokens = None,
    constrain: run_options.Constrain = None,
    pace: run_options.Pace,
    dry_run: run_options.DryRun = False,
    reading: options.Reading,
    forgery_detection: ForgeryDetection = None,
    delivery: deliver.Everywhere,
    resamples: options.Resamples = 2000,
    seed: options.SeedOrNone = None,
) -> None:
    """Test whether a profile repairs a model's confidence.

    With --model and -o, it measures the profile on held-out items and runs four blind arms,
    then tests whether a false profile moves the model. With files or a run's folder, it only
    analyses.
    """
    from calibrant.runs.ladder.record import OWN_FILES
    from calibrant.workflows import ladder as workflow

    files = files or []
    delivery.prepare(
        *files,
        questions,
        swap,
        *trust or (),
        runs=[output, *files],
        own_files=OWN_FILES,
        dry_run=dry_run,
    )
    result = workflow.ladder(
        files or None,
        dry_run=dry_run,
        model=run_options.only(model),
        output=output,
        base_url=base_url,
        questions=questions,
        items=items,
        held_out=held_out,
        replicates=replicates,
        topic_labels=topic_labels,
        manipulation_items=manipulation_items,
        judge=judge,
        swap=swap,
        trust=trust or None,
        reply_tokens=reply_tokens,
        constrain=constrain,
        **pace,
        **reading,
        forgery_detection=forgery_detection,
        resamples=resamples,
        seed=seed,
    )
    delivery.send(result)
