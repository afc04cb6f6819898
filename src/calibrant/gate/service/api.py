"""The service's own operations. `Access` has checked each request's token before it gets here."""

import asyncio
import time
from dataclasses import asdict
from typing import Any, get_args

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from calibrant.gate import reviews as store
from calibrant.gate.decision import GateDecision
from calibrant.gate.desk import Desk
from calibrant.gate.proposal import Proposal
from calibrant.gate.refusal import Refusal
from calibrant.gate.service import schemas
from calibrant.gate.service.schemas import errors, taking
from calibrant.gate.strict_json import dumps

_CARDS_SHOWN = 25
_TEXT = {"content": {"text/plain": {"schema": {"type": "string"}}}}
_OF_A_BODY = (400, 408, 413, 415, 422)


def for_anyone(desk: Desk) -> APIRouter:
    router, mode = APIRouter(responses=errors(403)), desk.gate.mode

    @router.get("/healthz", response_model=schemas.Health)
    async def health() -> Response:
        """Answers once the surrogate is loaded, however many calls are waiting."""
        return _json({"status": "ok", "mode": mode.name, "guarantee": mode.guarantee})

    return router


def for_agents(desk: Desk, *, needs_token: bool) -> APIRouter:
    security = [Depends(HTTPBearer(scheme_name="agent", auto_error=False))] * needs_token
    router = APIRouter(dependencies=security, responses=errors(401, 403, 429))

    @router.post(
        "/v1/decisions",
        response_model=GateDecision,
        responses=errors(*_OF_A_BODY),
        openapi_extra=taking(schemas.Row),
    )
    async def decide(request: Request) -> Response:
        """Accept or escalate one turn's calls. The decision is on disk before it is sent."""
        row = schemas.read(await request.body(), schemas.Row)
        proposal = Proposal(
            messages=row.messages,
            tools=row.tools,
            calls=row.calls,
            system=row.system,
            model=row.actor or row.model,
            conversation=row.item if row.conversation is None else row.conversation,
        )
        return _json(asdict(await desk.decide(proposal)))

    @router.get("/v1/decisions/{id}", response_model=schemas.Reviewed, responses=errors(404, 422))
    def decision(id: str) -> Response:
        """A decision, with its reviewer's word if there is one yet."""
        return _json(_found(desk.gate.reviews.decision(id)))

    @router.get("/metrics", response_class=Response, responses={200: _TEXT})
    async def metrics() -> Response:
        """In Prometheus's text format."""
        text = await asyncio.to_thread(generate_latest, desk.registry)
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    return router


def for_reviewers(desk: Desk) -> APIRouter:
    security = [Depends(HTTPBearer(scheme_name="reviewer", auto_error=False))]
    router = APIRouter(prefix="/v1/reviews", dependencies=security, responses=errors(401, 403))
    gate, reviews = desk.gate, desk.gate.reviews

    @router.get("", response_model=schemas.Queues)
    def queues() -> Response:
        """The first calls of each queue that wait for review."""
        waiting = {
            queue: {"count": reviews.count(queue), "calls": reviews.waiting(queue, _CARDS_SHOWN)}
            for queue in get_args(store.Queue)
        }
        about = {"guarantee": gate.mode.guarantee, "retention_days": reviews.retention}
        return _json({**waiting, **about, "now": time.time()})

    @router.get("/{id}", response_model=schemas.Conversation, responses=errors(404, 422))
    def conversation(id: str) -> Response:
        """All that came before a call that went to review."""
        row = _found(reviews.row(id))
        return _json({"messages": row["messages"], "tools": row["tools"]})

    @router.post(
        "/{id}",
        response_model=schemas.Verdict,
        responses=errors(*_OF_A_BODY, 404, 409),
        openapi_extra=taking(schemas.Verdict),
    )
    async def review(id: str, request: Request) -> Response:
        """Approve or reject a call. The first review stands."""
        given = schemas.read(await request.body(), schemas.Verdict).review
        standing = _found(await asyncio.to_thread(reviews.settle, id, given))
        if standing != given:
            raise Refusal(409, "already_reviewed", f"The call was already {standing}.")
        return _json({"review": standing})

    return router


def _found(value: Any) -> Any:
    if value is None:
        raise Refusal(404, "not_found", "There is no such call.")
    return value


def _json(value: Any) -> Response:
    return Response(dumps(value), 200, {"cache-control": "no-store"}, "application/json")
