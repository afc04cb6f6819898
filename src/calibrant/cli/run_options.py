"""The options of every command that calls models, so that each means the same everywhere."""

from pathlib import Path
from typing import Annotated, TypedDict

from typer import Option

from calibrant.cli.groups import Group
from calibrant.errors import InputError

_NAMING = "provider/name, such as openai/gpt-5-mini or hf/HuggingFaceTB/SmolLM2-360M-Instruct"

# A list, so that a second one is refused and does not silently replace the first.
Model = Annotated[list[str] | None, Option(metavar="MODEL", help=f"The model, as {_NAMING}.")]
Models = Annotated[
    list[str] | None, Option("--model", metavar="MODEL", help=f"A model, as {_NAMING}. Repeats.")
]
BaseUrl = Annotated[
    str | None,
    Option("--base-url", metavar="URL", help="The address of the server behind openai/NAME."),
]
Judge = Annotated[
    str | None,
    Option("--judge", metavar="MODEL", help="A model that settles what the rules leave doubtful."),
]
_FOLDER = Option(
    "-o", "--output", metavar="RUN_DIR", help="The run's folder. Use it again to resume."
)
Folder = Annotated[Path, _FOLDER]
FolderOrNone = Annotated[Path | None, _FOLDER]
ReplyTokens = Annotated[
    int | None, Option(metavar="N", help="The most tokens in a reply; 4096 for a hosted model.")
]
Constrain = Annotated[bool | None, Option(help="Hold replies to the JSON format. On by default.")]
Trust = Annotated[
    list[Path] | None,
    Option(metavar="KEY.pub", help="A public key whose signature counts. Repeats."),
]
Surrogate = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="hf/NAME, or vllm/NAME or sglang/NAME with --surrogate-url. By default a policy's, "
        "or else SmolLM2-1.7B.",
    ),
]
SurrogateUrl = Annotated[str | None, Option(metavar="URL", help="The surrogate's server.")]
Window = Annotated[
    int | None, Option(metavar="TOKENS", help="Read no more than this, to save time and memory.")
]
Device = Annotated[str | None, Option(metavar="NAME", help="Such as cpu or cuda:1.")]
Precision = Annotated[
    str | None, Option(metavar="NAME", help="Of a local model: float32, bfloat16 or float16.")
]
Concurrency = Annotated[
    int, Option("--concurrency", metavar="N", help="The most calls in flight to each model.")
]
MaxCalls = Annotated[
    int | None, Option("--max-calls", metavar="N", help="Stop, resumably, after this many calls.")
]
MaxTokens = Annotated[
    int | None,
    Option("--max-tokens", metavar="N", help="Stop, resumably, before spending more tokens."),
]
Ray = Annotated[
    str | None,
    Option("--ray", metavar="local|ADDRESS", help="Run local models on Ray, here or on a cluster."),
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the calls and estimated tokens, and make none.")
]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]


class _Pace(TypedDict):
    concurrency: int
    max_calls: int | None
    max_tokens: int | None
    quiet: bool


def _pace(
    concurrency: Concurrency = 8,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    quiet: Quiet = False,
) -> _Pace:
    return _Pace(concurrency=concurrency, max_calls=max_calls, max_tokens=max_tokens, quiet=quiet)


Pace = Annotated[_Pace, Group(_pace)]


def only(models: list[str] | None) -> str | None:
    if len(set(models or ())) > 1:
        raise InputError("This command takes one --model. Run it once for each, with its own -o.")
    return models[0] if models else None
