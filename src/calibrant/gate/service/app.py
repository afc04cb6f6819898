"""The whole service, as one ASGI application."""

from contextlib import nullcontext

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match

from calibrant.gate import defaults
from calibrant.gate.desk import Desk
from calibrant.gate.gate import Gate
from calibrant.gate.proxy.routes import Proxy
from calibrant.gate.proxy.upstream import Upstream
from calibrant.gate.refusal import Refusal
from calibrant.gate.service import api, pages
from calibrant.gate.service.access import Access, Tokens
from calibrant.version import __version__

_ABOUT = (
    "Holds an agent's doubtful tool calls before they run. With an upstream, it also serves "
    "OpenAI's POST /v1/chat/completions, whose bodies are the upstream's own."
)
_NO_UPSTREAM = "There is no such operation. To be a proxy, the service needs --upstream."
_NOT_GATED = (
    "The gate refuses this operation, since it could return a tool call unscored. "
    "Use POST /v1/chat/completions."
)


def application(
    gate: Gate,
    tokens: Tokens,
    upstream: Upstream | None = None,
    *,
    wait: float = defaults.WAIT,
    feedback: bool = False,
    max_body: int = defaults.MAX_BODY,
    max_queue: int = defaults.MAX_QUEUE,
) -> FastAPI:
    desk = Desk(gate, max_queue)
    app = FastAPI(
        title="Calibrant gate",
        version=__version__,
        description=_ABOUT,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # A trace would carry each address, which may hold a key, to another server.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lambda _: upstream.connected() if upstream else nullcontext(),
    )
    app.add_middleware(Access, desk, tokens, max_body)
    if upstream:
        app.router.routes += Proxy(desk, upstream, wait=wait, feedback=feedback).routes
    routers = [
        api.for_anyone(desk),
        api.for_agents(desk, needs_token=tokens.agent is not None),
        api.for_reviewers(desk),
    ]
    for router in routers:
        app.include_router(router)
    for path, page in {
        "/": lambda _: RedirectResponse("review"),
        "/review": lambda _: pages.review_page(),
        "/docs": lambda _: pages.docs_page(app.openapi()),
    }.items():
        app.router.add_route(path, page, include_in_schema=False)

    @app.exception_handler(Refusal)
    async def refuse(_: Request, refusal: Refusal) -> Response:
        desk.refusals.labels(refusal.status).inc()
        return refusal.response()

    @app.exception_handler(HTTPException)
    async def refuse_unknown(request: Request, error: HTTPException) -> Response:
        why = _NOT_GATED if upstream else _NO_UPSTREAM
        response = await refuse(request, Refusal(error.status_code, "not_served", why))
        # Starlette names the methods of only the first route with the path.
        routes = (route for router in routers for route in router.routes)
        alike = (route for route in routes if route.matches(request.scope)[0] is Match.PARTIAL)
        allowed = ", ".join(method for route in alike for method in getattr(route, "methods", ()))
        response.headers.update({"allow": allowed} if allowed else error.headers or {})
        return response

    return app
