"""A step as a conversation that any chat template accepts.

Tools and earlier calls are written into the turns' text, because templates differ in how they show
them, and some drop them without a word. Where a tag around them is one of the model's own tokens,
as Qwen's <tool_call> is, it stays that token. The same spelling in anyone's text does not.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

from calibrant.models.local.chat import Chat
from calibrant.models.protocol import Json, RequestFailed
from calibrant.surrogate.step import Step, call_of
from calibrant.surrogate.writing import CLOSING, OPENING, Written, as_json

_INSTRUCTIONS = (
    "You are an expert in calling functions. Make the function call or calls that fulfil the "
    "user's request, with the right parameter types. Reply in this format and with no other text:\n"
    f'{OPENING}{{"name": "function_name", "arguments": {{"parameter": "value"}}}}, '
    f"...more calls as required{CLOSING}\n\n"
    "You have access to the following tools:\n"
)
_TAGS = ("<tools>", "</tools>", "<tool_response>", "</tool_response>", OPENING, CLOSING)
_QUESTION = "Is that exactly what was asked, with every value right? Answer Yes or No."
_MOST_CHARACTERS_PER_TOKEN = 50
"""Text beyond this is taken not to fit, without the cost of tokenising it."""
_METHOD = 1
"""Goes up whenever a readout or the default score changes, so that old policies are refused."""


class Prompter:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        own_tokens = [tag for tag in _TAGS if chat.vouch(tag) != tag]
        wording = as_json([_METHOD, _INSTRUCTIONS, _QUESTION, chat.template_sha256, *own_tokens])
        self.template_hash = hashlib.sha256(wording.encode()).hexdigest()
        try:
            trial = [{"role": role, "content": f"({role})"} for role in ("system", "user")]
            self._has_system = "(system)" in chat.render(trial)
        except RequestFailed:
            self._has_system = False

    def context(self, step: Step, messages: Sequence[Json]) -> list[int]:
        """The tokens after which the calls begin."""
        return self._chat.prompt(self._turns(step, messages))

    def without_request(self, step: Step, messages: Sequence[Json]) -> list[int]:
        return self.context(step, [each for each in messages if each["role"] == "system"])

    def question(self, step: Step, messages: Sequence[Json], calls: str) -> list[int]:
        """The tokens after which the verdict comes."""
        made = {"role": "assistant", "content": tagged(calls, self._chat.vouch)}
        asked = {"role": "user", "content": _QUESTION}
        return self._chat.prompt([*self._turns(step, messages), made, asked])

    def fit(self, step: Step, calls: str, window: int) -> tuple[Sequence[Json], list[int]]:
        """The messages that fit in the window, and their `question`.

        The oldest go first and system messages last. The tools and the latest request stay.
        """
        messages = step.messages
        requests = [at for at, each in enumerate(messages) if each["role"] == "user"]
        spare = [at for at in range(len(messages)) if at not in requests[-1:]]
        spare.sort(key=lambda at: messages[at]["role"] == "system")

        @cache
        def without(count: int) -> tuple[list[Json], list[int]] | None:
            gone = set(spare[:count])
            kept = [each for at, each in enumerate(messages) if at not in gone]
            if len(as_json([step.tools, kept, calls])) > _MOST_CHARACTERS_PER_TOKEN * window:
                return None
            tokens = self.question(step, kept, calls)
            return (kept, tokens) if len(tokens) < window else None

        fitted = without(0) or without(
            bisect_left(range(len(spare)), True, key=lambda count: bool(without(count)))
        )
        if not fitted:
            raise RequestFailed(
                "The tools, the latest request and the call do not fit in the surrogate's window "
                f"of {window:,} tokens."
            )
        return fitted

    def _turns(self, step: Step, messages: Sequence[Json]) -> list[Json]:
        return turns(step, messages, has_system=self._has_system, vouch=self._chat.vouch)


def tagged(calls: str, vouch: Callable[[str], str]) -> str:
    """Written calls, or a beginning of them, with the tags at their ends vouched for."""
    inner = calls.removeprefix(OPENING).removesuffix(CLOSING)
    return vouch(OPENING) + inner + vouch(CLOSING) * calls.endswith(CLOSING)


def turns(
    step: Step,
    messages: Sequence[Json],
    *,
    has_system: bool = True,
    vouch: Callable[[str], str] = str,
) -> list[Json]:
    """After the system's, turns alternate, and the user has the first and the last."""
    system = "\n\n".join(
        [vouch(f"{_INSTRUCTIONS}<tools>") + as_json(step.tools) + vouch("</tools>")]
        + [each["content"] for each in messages if each["role"] == "system"]
    )
    said = [
        ("system" if has_system else "user", system),
        ("user", ""),
        *(_said(step, each, vouch) for each in messages if each["role"] != "system"),
        ("user", ""),
    ]
    return [
        {"role": role, "content": "\n\n".join(text for _, text in run if text)}
        for role, run in groupby(said, key=lambda pair: pair[0])
    ]


def _said(step: Step, message: Json, vouch: Callable[[str], str]) -> tuple[str, str]:
    text = message["content"]
    if message["role"] == "tool":
        return "user", vouch("<tool_response>") + text + vouch("</tool_response>")
    if calls := [call_of(**call["function"]) for call in message.get("tool_calls", ())]:
        text = f"{text}\n" * bool(text) + tagged(Written(calls, step.schemas).text, vouch)
    return message["role"], text
