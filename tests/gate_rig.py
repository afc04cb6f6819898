"""A gate with a scripted surrogate, served on loopback, and the bodies that pass through it."""

import json
import threading
from contextlib import contextmanager

from calibrant.gate.proxy.upstream import Upstream
from calibrant.gate.service import listening
from calibrant.gate.service.access import Tokens
from calibrant.gate.service.app import application
from calibrant.gate.service.server import server_of
from calibrant.policy.policy import Guarantee, Policy
from calibrant.policy.rule import Calibrator, Evidence, Rule, Term
from calibrant.surrogate.assessment import Assessment, Identity, settled
from calibrant.surrogate.suspect import Suspect
from calibrant.surrogate.writing import Written

REVIEWER = "reviewer-token-0123456789"
AS_REVIEWER = {"authorization": f"Bearer {REVIEWER}"}
IDENTITY = Identity("hf/scripted", "r1", "t1")
PARAMETERS = {"type": "object", "properties": {"amount": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "pay", "parameters": PARAMETERS}}]
MESSAGES = [{"role": "user", "content": "Pay 90."}]
GOOD, BAD = 90, 13
PATIENCE = 300
"""Seconds that only a failing test waits, however loaded the machine is."""
DONE = b"data: [DONE]\n\n"


class Scripted:
    """Scores a call by its amount, out of 100, so that a test chooses each decision."""

    identity = IDENTITY

    def __init__(self):
        self.steps, self.before = [], lambda step: None

    def assess_step(self, step):
        self.before(step)
        self.steps.append(step)
        if fixed := settled(step, IDENTITY):
            return fixed
        written = Written(step.calls, step.schemas)
        amounts = [value for value in written.values if isinstance(value.value, int)]
        worst = min(amounts, key=lambda value: value.value, default=written.values[0])
        score = worst.value / 100 if amounts else 0.01
        suspect = Suspect(
            worst.path, worst.value, None if worst.value == GOOD else "90", worst.span
        )
        return Assessment(IDENTITY, score, {}, suspect, text=written.text)


def policy(identity=IDENTITY, threshold=0.5, signal="score", model=None):
    rule = Rule(
        model=model,
        signals=(Term(name=signal, column=signal, scale=None, weight=1.0),),
        mates=(),
        threshold=threshold,
        calibrator=Calibrator(method="isotonic", scores=(0.0, 1.0), probabilities=(0.5, 1.0)),
        evidence=Evidence(chosen_on=0, items=99, accepted=90, wrong=0, cuts=(0.5,), reaching=(90,)),
        bound_to=identity.fields if identity else {},
    )
    limit = Guarantee(max_error=0.05, confidence=0.95, labels="a test")
    return Policy(made_by="a test", seed=0, guarantee=limit, data=(), rules=(rule,), uncertified=())


def function(amount):
    return {"name": "pay", "arguments": json.dumps({"amount": amount})}


def call(amount, id="call_1", **fields):
    return {"id": id, "type": "function", "function": function(amount), **fields}


def row(amount, **fields):
    return {"messages": MESSAGES, "tools": TOOLS, "calls": [function(amount)], **fields}


def chunk(delta=None, finish=None, index=0, **fields):
    choices = [] if delta is None else [{"index": index, "delta": delta, "finish_reason": finish}]
    frame = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "fake"}
    return {**frame, "choices": choices, **fields}


def fragments(amount, index=0, choice=0, **fields):
    """A call as OpenAI streams it."""
    head = {"id": f"call_{choice}{index}", "type": "function", **fields}
    pieces = [{**head, "function": {"name": "pay", "arguments": ""}}]
    pieces += [{"function": {"arguments": letter}} for letter in function(amount)["arguments"]]
    return [chunk({"tool_calls": [{"index": index, **piece}]}, index=choice) for piece in pieces]


@contextmanager
def serving(gate, upstream=None, *, token=None, key=None, wait=0, **options):
    """Yields the service's address."""
    server = upstream and Upstream(upstream, key)
    running = server_of(application(gate, Tokens(token, REVIEWER), server, wait=wait, **options))
    with listening.bound("127.0.0.1", 0) as listener:
        listener.listen()
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield listening.url_of(listener)
        finally:
            running.should_exit = True
            thread.join()
