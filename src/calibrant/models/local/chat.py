"""Messages to tokens, through the model's own template. Users' text stays text."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

from calibrant.models.protocol import Json, RequestFailed

# For a base model, which has no template of its own.
_PLAIN = (
    "{{ bos_token or '' }}{% for m in messages %}{{ m.role | capitalize }}: {{ m.content }}\n\n"
    "{% endfor %}{% if add_generation_prompt %}Assistant:{% endif %}"
)
_ROLES = ("system", "developer", "user", "assistant", "tool")


class Chat:
    """`render` breaks each control token in the input with `seam`, and `encode` never lets a token
    cross a seam. Unlike Transformers' own sanitising, this covers dictionary keys too.
    """

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._fallback = None if tokenizer.chat_template else _PLAIN
        template = json.dumps(tokenizer.chat_template or _PLAIN, ensure_ascii=False, sort_keys=True)
        self.template_sha256 = hashlib.sha256(template.encode()).hexdigest()
        self.controls: dict[int, str] = {
            number: token.content
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.content.strip()
            and (token.special or token.content.startswith("<|") or token.content in template)
        }
        self.seam, self._mark = secrets.token_hex(16), secrets.token_hex(16)
        spellings = "|".join(map(re.escape, self.controls.values())) or "(?!)"
        self._control_start = re.compile(f"(?={spellings}).", re.S)

    def prompt(self, messages: Sequence[Json], tools: Sequence[Json] = ()) -> list[int]:
        """The tokens after which the assistant's reply begins."""
        return self.encode(self.render(messages, tools))

    def render(
        self, messages: Sequence[Json], tools: Sequence[Json] = (), *, open_reply: bool = True
    ) -> str:
        try:
            text: str = self._tokenizer.apply_chat_template(
                self.defuse([_for_template(message) for message in messages]),
                tools=self.defuse(tools) or None,
                chat_template=self._fallback,
                add_generation_prompt=open_reply,
                enable_thinking=False,
                tokenize=False,
            )
        except (TemplateError, TypeError, ValueError, IndexError) as error:
            raise RequestFailed(f"The chat template refused the messages: {error}") from error
        return text

    def encode(self, rendered: str) -> list[int]:
        """For text from `render` or `defuse` only."""
        # Half a surrogate pair, which JSON allows, cannot be tokenised.
        parts = rendered.encode(errors="replace").decode().split(self.seam)
        encoded = self._tokenizer(parts, add_special_tokens=False, verbose=False)["input_ids"]
        return [token for part in encoded for token in part]

    def vouch(self, wording: str) -> str:
        """Never for users' text: `defuse` leaves the control tokens in it whole."""
        return self._control_start.sub(rf"\g<0>{self._mark}", wording)

    def defuse(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._control_start.sub(rf"\g<0>{self.seam}", value).replace(self._mark, "")
        if isinstance(value, Mapping):
            return {self.defuse(key): self.defuse(inner) for key, inner in value.items()}
        return [self.defuse(inner) for inner in value] if isinstance(value, list | tuple) else value

    def shows_tools(self, messages: Sequence[Json], tools: Sequence[Json]) -> bool:
        """Some templates ignore tools without a word."""
        return self.render(messages, tools) != self.render(messages)


def _for_template(message: Json) -> Json:
    """Templates build control tokens from roles, and want arguments as dictionaries."""
    if message.get("role") not in _ROLES:
        raise ValueError(f"a role must be one of {', '.join(_ROLES)}")
    content = message.get("content") or ""
    if not isinstance(content, str):
        if not all("text" in part for part in content):
            raise ValueError("only text can be read")
        content = "".join(part["text"] for part in content)  # or two parts could spell a token
    ready = {**message, "content": content}
    if message.get("tool_calls"):
        ready["tool_calls"] = [_with_parsed_arguments(call) for call in message["tool_calls"]]
    return ready


def _with_parsed_arguments(call: Json) -> Json:
    function = call.get("function", {})
    try:
        return {**call, "function": {**function, "arguments": json.loads(function["arguments"])}}
    except (KeyError, TypeError, ValueError):
        return call  # parsed already, or not JSON: shown as it is
