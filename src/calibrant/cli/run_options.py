"""The options of every command that calls models, so that each means the same everywhere."""

from pathlib import Path
from typing import Annotated

from typer import Option

_NAMING = "provider/name, such as openai/gpt-5-mini or hf/HuggingFaceTB/SmolLM2-360M-Instruct"

Model = Annotated[str, Option("--model", metavar="MODEL", help=f"The model, as {_NAMING}.")]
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
Folder = Annotated[
    Path,
    Option("-o", "--output", metavar="RUN_DIR", help="The run's folder. Use it again to resume."),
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
