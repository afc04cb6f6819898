"""A request that the service does not serve, answered in the form of OpenAI's errors."""

from typing import Any

from starlette.responses import Response

from calibrant.gate.strict_json import dumps, loads

_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = dumps({"error": {"message": message, "type": "calibrant", "code": code}})

    def response(self) -> Response:
        return Response(self.body, self.status, _HEADERS.get(self.status), "application/json")


class BadReply(Refusal):
    """The upstream's reply might hold a call that the gate cannot see, so none of it passes."""

    def __init__(self, why: str) -> None:
        super().__init__(502, "bad_upstream_reply", f"The upstream's reply was withheld: {why}.")


def json_object(body: bytes) -> dict[str, Any]:
    """A request's body."""
    try:
        found = loads(body)
    except ValueError as error:
        raise Refusal(400, "bad_json", f"The body must be one JSON object: {error}.") from None
    if not isinstance(found, dict):
        raise Refusal(400, "bad_json", "The body must be one JSON object.")
    return found
