"""`calibrant.serve`."""

import sys
from contextlib import ExitStack, suppress
from os import PathLike
from typing import Any

from calibrant.errors import InputError
from calibrant.gate import defaults, settings
from calibrant.gate.gate import Gate
from calibrant.models.extras import require_extra
from calibrant.policy.policy import Policy
from calibrant.results.wording import printable


def serve(
    policy: Policy | str | PathLike[str] | None = None,
    *,
    upstream: str | None = None,
    host: str = defaults.HOST,
    port: int = defaults.PORT,
    wait: float = defaults.WAIT,
    feedback: bool = False,
    max_body: int = defaults.MAX_BODY,
    max_queue: int = defaults.MAX_QUEUE,
    **options: Any,
) -> None:
    """Serve a gate and its review page over HTTP, until interrupted.

    Args:
        policy: A policy, or its file, from `certify` on the output of `score`.
        upstream: An OpenAI-compatible base URL, to be a proxy for.
        host: The address to listen on. Any but loopback needs CALIBRANT_GATE_TOKEN.
        port: 0 takes any free port.
        wait: The seconds that the proxy waits for a reviewer of a held call.
        feedback: Have the proxy add each call's score to its result.
        max_body: A request of more bytes gets 413.
        max_queue: With this many calls waiting for a score, another gets 429.
        options: Those of `Gate`, such as `budget`, `surrogate` and `reviews`.

    Raises:
        InputError: An option, a token or the address cannot be used, or the policy is for
            another surrogate, revision or prompt template.
    """
    opens_surrogate = isinstance(options.get("surrogate"), str | None)
    require_extra("serve,local" if opens_surrogate else "serve", "calibrant serve")
    from calibrant.gate.proxy.upstream import Upstream
    from calibrant.gate.service import listening
    from calibrant.gate.service.app import application
    from calibrant.gate.service.server import server_of

    settings.within("port", port, 0, 65_535, "inclusive")
    settings.within("wait", wait, 0, 86_400, "seconds")
    settings.within("largest body", max_body, 1, 2**30, "bytes")
    settings.within("longest queue", max_queue, 1, 100_000, "calls")
    if feedback and upstream is None:
        raise InputError("Feedback goes through the proxy, so it needs --upstream.")
    tokens, key = listening.tokens_for(host), listening.secret(defaults.UPSTREAM_KEY_VARIABLE)
    server = None if upstream is None else Upstream(upstream, key)
    with ExitStack() as opened:
        listener = opened.enter_context(listening.bound(host, port))
        print("Loading the surrogate…", file=sys.stderr, flush=True)
        gate = opened.enter_context(Gate(policy, **options))
        limits = {"max_body": max_body, "max_queue": max_queue}
        app = application(gate, tokens, server, wait=wait, feedback=feedback, **limits)
        url = listening.url_of(listener)
        is_made_up = listening.secret(defaults.REVIEW_TOKEN_VARIABLE) is None
        lines = [
            f"Scoring with {gate.surrogate.name}. {gate.mode.guarantee}",
            f"Decisions: POST {url}/v1/decisions (see {url}/docs)",
            *([f"Proxy:     {url}/v1 in place of {server.url}"] if server else []),
            f"Review:    {url}/review" + f"#{tokens.reviewer}" * is_made_up,
        ]
        listener.listen()
        print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):
            server_of(app).run([listener])
