"""What a server's error means for the run."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from calibrant.models.protocol import ModelUnusable, QuotaExhausted, RequestFailed, RetryLater

_LONGEST_MESSAGE = 500
# Not the bare word "quota": Gemini uses it for limits that pass within a minute.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits)|billing_error|credit[_ ]balance"
    r"|(spend|usage)[_ ]limit|exceeded_current_quota"
)
_WRONG_KEY = re.compile(
    r"(incorrect|invalid|valid)[_ ]api[_ ]key|api[_ ]key[_ ](not valid|invalid)"
)
_WRONG_MODEL = re.compile(
    r"model[_ ]not[_ ](found|exist)|(invalid|unknown|not a valid)[_ ]model"
    r"|model \S+ (does not exist|not found|is not found)"
)
_MODERATED = re.compile(r"moderation|flagged|content[_ ](policy|filter)")


@dataclass
class ServerError(Exception):
    status: int
    message: str
    codes: str = ""
    """The error's other fields, such as its type, code and parameter, as one text."""
    retry_after: float | None = None

    @classmethod
    def of(cls, status: int, body: Any, headers: Mapping[str, str]) -> "ServerError":
        """Read an error in OpenAI's, Anthropic's or Gemini's form, or any other as plain text."""
        error = body[0] if isinstance(body, list) and body else body
        if isinstance(error, dict):
            error = error.get("error") or error
        if not isinstance(error, dict):
            error = {"message": error}
        if status == 200:
            status = error["code"] if isinstance(error.get("code"), int) else 502
        codes = " ".join(str(error.get(name, "")) for name in ("param", "type", "code", "details"))
        message = " ".join(str(error.get("message") or error).split())[:_LONGEST_MESSAGE]
        return cls(status, message, codes, _retry_after(headers))

    @property
    def text(self) -> str:
        return f"{self.codes} {self.message}".lower()

    def meaning(self, name: str, key_advice: str) -> Exception:
        status, said = self.status, f"HTTP {self.status}: {self.message.rstrip('.')}."
        if status == 402 or (status in (400, 403, 429, 502) and _NO_CREDIT.search(self.text)):
            return QuotaExhausted(f"The quota for {name} is used up. {said}")
        if status in (408, 409, 425, 429) or (status >= 500 and status != 501):
            return RetryLater(said, after=self.retry_after, crowded=status in (429, 503, 529))
        if status == 403 and _MODERATED.search(self.text):
            return RequestFailed(said)
        if status in (401, 403, 407) or _WRONG_KEY.search(self.text):
            return ModelUnusable(f"{name} refused the key. {said} {key_advice}")
        if 300 <= status < 400:
            return ModelUnusable(
                f"{name} redirects elsewhere (HTTP {status}), and keys never follow a redirect."
                " Give the final address as the base URL."
            )
        if status in (404, 405, 410, 501) or _WRONG_MODEL.search(self.text):
            return ModelUnusable(
                f"{name} was not found. {said} Check the model's name and the server's address."
            )
        return RequestFailed(said)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[header]) / per_second
            if math.isfinite(seconds) and seconds >= 0:
                return seconds
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
