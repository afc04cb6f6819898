"""`calibrant.feedback`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from rich.console import RenderableType

from calibrant.analysis.feedback import analyse
from calibrant.batteries.sql_tasks import TASKS
from calibrant.errors import InputError
from calibrant.models.extras import require_extra
from calibrant.report.html.feedback import feedback_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.feedback import feedback_summary
from calibrant.results.feedback import FeedbackResult
from calibrant.runs.feedback.agent import Agent, AgentFunction, FunctionModel
from calibrant.runs.feedback.plan import FeedbackPlan
from calibrant.runs.limits import Limits
from calibrant.runs.roster import is_local, open_models, usual_reply_tokens
from calibrant.runs.runner import run
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler
from calibrant.surrogate.surrogates import DEFAULT_SURROGATE, open_surrogate
from calibrant.workflows.outputs import Outputs

MOST_TURNS = 10


class Feedback(Outputs, FeedbackResult):
    """The tasks that an agent solves with no score, the true score and a random score."""

    def _page(self) -> Page:
        return feedback_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return feedback_summary(self)


def feedback(
    model: str | AgentFunction,
    *,
    output: str | PathLike[str],
    base_url: str | None = None,
    surrogate: str = DEFAULT_SURROGATE,
    surrogate_url: str | None = None,
    tasks: int | None = None,
    turns: int = 3,
    concurrency: int = 8,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    quiet: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Feedback:
    """Test whether an agent does better when each tool result comes with the surrogate's score.

    Args:
        model: The agent, as "provider/name", or a function from messages and tools in OpenAI's
            form to the assistant's message. A function's replies are stored under its name.
        output: The run's folder. The same call resumes there, and buys no reply twice.
        base_url: The address of the server behind "openai/NAME".
        surrogate: The model that scores the calls.
        surrogate_url: Its server, for "vllm/NAME" or "sglang/NAME".
        tasks: How many of the built-in tasks to set; by default, all.
        turns: The most queries for one task.
        concurrency: The most calls in flight to a server.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens than this.
        quiet: Show no progress.
        resamples: Draws behind the interval of the score's AUROC.
        seed: Fixes the random scores and the draws.

    Raises:
        InputError: An option, a key or a model's name cannot be used.
        Incomplete: The run stopped early, and the same call resumes it.
    """
    count = len(TASKS) if tasks is None else tasks
    if not 2 <= count <= len(TASKS):
        raise InputError(f"The number of tasks must be from 2 to {len(TASKS)}.")
    if not 2 <= turns <= MOST_TURNS:
        raise InputError(f"Turns must be from 2 to {MOST_TURNS}: a score needs a turn after it.")
    Resampler(resamples, seed)
    limits = Limits(concurrency=concurrency, max_calls=max_calls, max_tokens=max_tokens)
    if isinstance(model, str) and not is_local(model):
        require_extra("api,local", "calibrant feedback")
    name, agent = _agent(model, base_url)
    scorer = open_surrogate(surrogate, base_url=surrogate_url)
    scorer_name = scorer.identity.name  # a wrong name is refused before any call is paid for
    spread = [TASKS[at * len(TASKS) // count] for at in range(count)]
    plan = FeedbackPlan(spread, agent, scorer, turns, seed, Path(output).expanduser())
    run(plan, plan.folder, limits, label="Queries and scores", quiet=quiet)
    return Feedback(**vars(analyse(plan.episodes, name, scorer_name, turns, resamples, seed)))


def _agent(model: str | AgentFunction, base_url: str | None) -> tuple[str, Agent]:
    if isinstance(model, str):
        opened = open_models([model], base_url)[model]
        return model, Agent(opened, usual_reply_tokens(model), fills_forms=is_local(model))
    name = getattr(model, "__qualname__", type(model).__qualname__)
    return name, Agent(FunctionModel(model, f"function/{name}"), reply_tokens=0)
