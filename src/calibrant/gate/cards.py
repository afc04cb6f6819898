"""What a reviewer is shown of a call."""

import json
import time

from calibrant.gate.proposal import Proposal, Reading
from calibrant.models.protocol import Json
from calibrant.results.wording import printable
from calibrant.surrogate.assessment import Assessment
from calibrant.surrogate.writing import CLOSING, OPENING, Written

_REQUEST_SHOWN = 2000


def card(proposal: Proposal, reading: Reading, assessment: Assessment) -> Json:
    """The calls are never cut, and hide no character: a reviewer approves what they see."""
    step, suspect = reading.step, assessment.suspect
    if step is None:
        text, request = json.dumps(reading.row["calls"], ensure_ascii=False), ""
    else:
        text, request = Written(step.calls, step.schemas).text, step.request
    start, end = suspect.span if suspect else (len(text.removesuffix(CLOSING)),) * 2
    return {
        "model": proposal.model,
        "request": request[:_REQUEST_SHOWN] + "…" * (len(request) > _REQUEST_SHOWN),
        "before": printable(text[:start].removeprefix(OPENING)),
        "marked": printable(text[start:end]),
        "after": printable(text[end:].removesuffix(CLOSING)),
        "waits_until": time.time() + proposal.waits if proposal.waits else None,
    }
