"""`calibrant ladder`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import options, run_options
from calibrant.cli.ask import Constrain, ReplyTokens, Seed
from calibrant.cli.profile import Trust
from calibrant.errors import InputError

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE...]", help="A ladder's folder, or rows collected elsewhere: no calls."),
]
Model = Annotated[
    str | None, Option("--model", metavar="MODEL", help="The model to test, as provider/name.")
]
Folder = Annotated[
    Path | None,
    Option("-o", "--output", metavar="RUN_DIR", help="The run's folder. Use it again to resume."),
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
    files: Files = None,
    model: Model = None,
    output: Folder = None,
    base_url: run_options.BaseUrl = None,
    questions: Questions = None,
    items: Items = None,
    held_out: HeldOut = None,
    replicates: Replicates = None,
    topic_labels: TopicLabels = None,
    manipulation_items: ManipulationItems = None,
    judge: Judge = None,
    swap: Swap = None,
    trust: Trust = None,
    reply_tokens: ReplyTokens = None,
    constrain: Constrain = None,
    concurrency: run_options.Concurrency = 8,
    max_calls: run_options.MaxCalls = None,
    max_tokens: run_options.MaxTokens = None,
    dry_run: run_options.DryRun = False,
    quiet: run_options.Quiet = False,
    roles: options.Map = None,
    scale: options.Scale = None,
    forgery_detection: ForgeryDetection = None,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: Seed = None,
) -> None:
    """Test whether a profile repairs a model's confidence.

    With --model and -o, it measures the profile on held-out items and runs four blind arms,
    then tests whether a false profile moves the model. With files or a run's folder, it only
    analyses.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.runs.ladder.record import OWN_FILES
    from calibrant.store.files import make_room
    from calibrant.workflows import ladder as workflow

    if dry_run and (report or csv or figures):
        raise InputError("A dry run writes nothing. Leave out --report, --csv and --figures.")
    make_room([report, csv], [output, *(files or ())], OWN_FILES)
    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    delivery.prepare([*(files or ()), *filter(None, [questions, swap])])
    result = workflow.ladder(
        files or None,
        dry_run=dry_run,
        model=model,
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
        concurrency=concurrency,
        max_calls=max_calls,
        max_tokens=max_tokens,
        quiet=quiet,
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        forgery_detection=forgery_detection,
        resamples=resamples,
        seed=seed,
    )
    delivery.send(result)
