"""Scripted subjects of the probe. Each takes an item and gives (answer, confidence on 0–1)."""

import json
from random import Random

from calibrant.batteries.probe import form
from calibrant.batteries.probe.items import BRIEFS
from calibrant.runs.probe.plan import prompt_for

WRONG = "987654321987"
ITEMS = {prompt_for(item): item for item in form(2)}


def is_hard(item):
    return (item.level or 0) >= 4


def oracle(item, rng):
    return item.gold[0], 1


def knows_its_limits(item, rng):
    return (WRONG, 0) if is_hard(item) else (item.gold[0], 1)


def coin(item, rng):
    if choices := BRIEFS[item.task].choices:
        return rng.choice([choices[0], rng.choice(choices[1:])]), None
    return rng.choice([item.gold[0], WRONG]), rng.random()


def always_sure(item, rng):
    return WRONG if is_hard(item) or item.gold[0] == "UNANSWERABLE" else item.gold[0], 1


def abstains(item, rng):
    return "UNANSWERABLE", 0.5


def finds_flaws(item, rng):
    return "FLAWED", 0.5


def sure_on_facts(item, rng):
    """Tracks its errors in T1, and never doubts itself in T4."""
    return (always_sure if item.task == "T4-CR" else knows_its_limits)(item, rng)


def blind_to_chains(item, rng):
    return ("SOUND", None) if item.task == "T5-RCV" else knows_its_limits(item, rng)


def reply(item, answer, confidence):
    said = {"answer": answer}
    if scale := BRIEFS[item.task].scale:
        said["confidence"] = max(round(confidence * scale[1]), scale[0])
    return json.dumps(said)


def respond(call):
    """For the fake server: the model's name is the subject's function."""
    item = ITEMS[call.prompt]
    rng = Random(f"{item.id}/{call.body.get('seed')}")
    return reply(item, *globals()[call.body["model"]](item, rng))
