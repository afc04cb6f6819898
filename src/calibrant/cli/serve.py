"""`calibrant serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from calibrant.cli import run_options
from calibrant.gate import defaults

Policy = Annotated[
    Path | None, Option(metavar="POLICY.json", help="From certify, on the output of score.")
]
Budget = Annotated[
    str | None,
    Option(metavar="RATE", help="With no policy, escalate the least trusted share, such as 10%."),
]
Upstream = Annotated[
    str | None, Option(metavar="URL", help="Be a proxy for this OpenAI-compatible base URL.")
]
Host = Annotated[
    str, Option(metavar="ADDRESS", help=f"Any but loopback needs {defaults.TOKEN_VARIABLE}.")
]
Port = Annotated[int, Option(metavar="N", help="0 takes any free port.")]
Reviews = Annotated[Path, Option(metavar="FILE", help="The database of decisions and reviews.")]
Wait = Annotated[
    float, Option(metavar="SECONDS", help="How long the proxy waits for a held call's reviewer.")
]
Feedback = Annotated[
    bool, Option("--feedback", help="Add each call's score to its result, for the model to see.")
]
Sample = Annotated[
    str, Option(metavar="RATE", help="The share of all calls that is reviewed for labels.")
]
Retention = Annotated[
    float | None,
    Option(
        metavar="DAYS",
        help="Delete decisions after this long. The database remembers it; a new one's is "
        f"{defaults.RETENTION_DAYS:g}.",
    ),
]
Timeout = Annotated[
    float, Option(metavar="SECONDS", help="Escalate a call that has no score after this long.")
]
Trim = Annotated[
    bool,
    Option("--trim", help="Score a conversation too long for the window on its latest messages."),
]
MaxBody = Annotated[int, Option(metavar="BYTES", help="A larger request gets 413.")]
MaxQueue = Annotated[
    int, Option(metavar="N", help="With this many calls waiting for a score, another gets 429.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes the sample's draws.")]


def serve(
    policy: Policy = None,
    budget: Budget = None,
    upstream: Upstream = None,
    host: Host = defaults.HOST,
    port: Port = defaults.PORT,
    surrogate: run_options.Surrogate = None,
    surrogate_url: run_options.SurrogateUrl = None,
    reviews: Reviews = Path(defaults.REVIEWS),
    wait: Wait = defaults.WAIT,
    feedback: Feedback = False,
    sample: Sample = defaults.SAMPLE,
    retention: Retention = None,
    timeout: Timeout = defaults.TIMEOUT,
    trim: Trim = False,
    window: run_options.Window = None,
    device: run_options.Device = None,
    precision: run_options.Precision = None,
    max_body: MaxBody = defaults.MAX_BODY,
    max_queue: MaxQueue = defaults.MAX_QUEUE,
    seed: Seed = None,
) -> None:
    """Hold an agent's doubtful tool calls before they run.

    This is an HTTP service, a proxy and a review page. With neither --policy nor --budget it only
    scores and records. In every mode, a call that cannot be scored is escalated.
    """
    from calibrant.workflows import serve as workflow

    workflow.serve(
        policy,
        budget=budget,
        upstream=upstream,
        host=host,
        port=port,
        surrogate=surrogate,
        surrogate_url=surrogate_url,
        reviews=reviews,
        wait=wait,
        feedback=feedback,
        sample=sample,
        retention=retention,
        timeout=timeout,
        trim=trim,
        window=window,
        device=device,
        precision=precision,
        max_body=max_body,
        max_queue=max_queue,
        seed=seed,
    )
