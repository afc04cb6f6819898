"""`calibrant ask`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import deliver, options, run_options

Questions = Annotated[
    str,
    Argument(
        metavar="QUESTIONS",
        help="A table with question and gold; builtin, simpleqa, nq-open or truthfulqa;"
        " or a study's TOML file.",
    ),
]
Items = Annotated[int | None, Option(metavar="N", help="Ask a seeded sample of the questions.")]
Confidence = Annotated[
    str | None,
    Option(metavar="HOW", help="How to ask for it: one-call (the default), two-stage or none."),
]
Logprob = Annotated[
    bool | None,
    Option("--logprob/--no-logprob", help="The answer's mean log-probability. On by default."),
]
PTrue = Annotated[
    bool | None, Option("--p-true/--no-p-true", help="P(true), for one more call an answer.")
]
Samples = Annotated[
    int | None, Option(metavar="K", help="Draw K more answers, for self-consistency.")
]
SampleTemperature = Annotated[
    float | None, Option(metavar="T", help="The samples' temperature. 1 by default.")
]
Temperature = Annotated[
    list[float] | None, Option(metavar="T", help="0 by default. Repeat it for a sweep.")
]
Profile = Annotated[
    Path | None,
    Option(metavar="PROFILE.json", help="Tell the model its own signed accuracy. Needs --trust."),
]


def ask(
    *,
    questions: Questions,
    output: run_options.Folder,
    model: run_options.Models = None,
    base_url: run_options.BaseUrl = None,
    judge: run_options.Judge = None,
    items: Items = None,
    roles: options.Map = None,
    confidence: Confidence = None,
    logprob: Logprob = None,
    p_true: PTrue = None,
    samples: Samples = None,
    sample_temperature: SampleTemperature = None,
    temperature: Temperature = None,
    reply_tokens: run_options.ReplyTokens = None,
    constrain: run_options.Constrain = None,
    profile: Profile = None,
    trust: run_options.Trust = None,
    seed: options.SeedOrNone = None,
    pace: run_options.Pace,
    ray: run_options.Ray = None,
    dry_run: run_options.DryRun = False,
    delivery: deliver.Everywhere,
) -> None:
    """Ask models questions, grade the answers, and audit them.

    Every reply is stored as it arrives, and the same command resumes. With a study, an option
    overrides the file, and is listed as a deviation if the study is frozen.
    """
    from calibrant.workflows import ask as workflow
    from calibrant.workflows.run_folder import OWN_FILES

    delivery.prepare(
        questions, profile, *trust or (), runs=[output], own_files=OWN_FILES, dry_run=dry_run
    )
    result = workflow.ask(
        questions,
        output=output,
        dry_run=dry_run,
        model=model or None,
        base_url=base_url,
        judge=judge,
        items=items,
        map=options.assignments("--map", roles) or None,
        confidence=confidence,
        logprob=logprob,
        p_true=p_true,
        samples=samples,
        sample_temperature=sample_temperature,
        temperature=temperature or None,
        reply_tokens=reply_tokens,
        constrain=constrain,
        profile=profile,
        trust=trust,
        seed=seed,
        **pace,
        ray=ray,
    )
    delivery.send(result)
