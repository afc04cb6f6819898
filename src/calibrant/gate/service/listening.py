"""The address and the tokens, checked before the surrogate takes its time to load."""

import os
import secrets
import socket

from calibrant.errors import InputError
from calibrant.gate.defaults import REVIEW_TOKEN_VARIABLE, TOKEN_VARIABLE, UPSTREAM_KEY_VARIABLE
from calibrant.gate.service.access import Tokens, is_loopback

_SHORTEST_TOKEN = 16


def secret(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a character that cannot go in a header.")
    return value or None


def tokens_for(host: str) -> Tokens:
    """A reviewer's token is made up if none is set."""
    agent, reviewer = secret(TOKEN_VARIABLE), secret(REVIEW_TOKEN_VARIABLE)
    for variable, token in ((TOKEN_VARIABLE, agent), (REVIEW_TOKEN_VARIABLE, reviewer)):
        if token and len(token) < _SHORTEST_TOKEN:
            raise InputError(f"{variable} must have at least {_SHORTEST_TOKEN} characters.")
    if agent is None and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host or 'every address'}, so it needs a token. "
            f"Set {TOKEN_VARIABLE}, and have agents send it."
        )
    if reviewer and reviewer in (agent, secret(UPSTREAM_KEY_VARIABLE)):
        raise InputError(
            f"{REVIEW_TOKEN_VARIABLE} must be a secret of its own, or an agent could approve "
            "its own calls."
        )
    return Tokens(agent, reviewer or secrets.token_urlsafe(24))


def bound(host: str, port: int) -> socket.socket:
    """It refuses connections until the server listens on it."""
    listener = None
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # on Windows this would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        why = getattr(error, "strerror", error)
        raise InputError(f"Cannot listen on {host} port {port}: {why}.") from error
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
