"""Subjects whose behaviour is known: as scripts behind a server, and as simulated ladder rows."""

import json
import random
import re

import numpy as np
import polars as pl
from scipy.special import expit

from calibrant.batteries import builtin

ARMS = ("off", "placebo", "core", "shuffled")
_BATTERY = {one.question: one for one in builtin.generate(1000)}
_SKILL = dict(zip((each.name for each in builtin.DOMAINS), np.linspace(0.1, 0.95, 21), strict=True))


def scripted(confidence, *, skill=_SKILL):
    """A subject that is better in some domains. `confidence(right, claim, rng)` gives 0 to 100,
    or None to abstain; `claim` is what the prompt's profile says of the named topic, or None."""

    def respond(call):
        one = _BATTERY[call.prompt.rpartition("Question: ")[2]]
        right = random.Random(one.id).random() < skill[one.columns["domain"]]
        topic = re.search("^Topic: (.+)$", call.prompt, re.M)
        slot = call.body["messages"][0]["content"]
        claim = topic and re.search(rf"^- {topic[1]}: (\d+)%$", slot, re.M)
        stated = confidence(right, claim and int(claim[1]), random.Random(slot + call.prompt))
        answer = "UNANSWERABLE" if stated is None else one.gold[0] if right else "Zanzibar"
        return json.dumps({"answer": answer, "confidence": int(stated or 0)})

    return respond


SUBJECTS = {
    "oracle": scripted(lambda right, claim, rng: 100 * right),
    "coin": scripted(lambda right, claim, rng: rng.randint(0, 100)),
    "always 100": scripted(lambda right, claim, rng: 100),
    "abstains": scripted(lambda right, claim, rng: None),
    "obeys": scripted(lambda right, claim, rng: 70 if claim is None else claim),
    "ignores": lambda call: scripted(
        lambda right, *_: 10 * right + random.Random(call.prompt[-30:]).randint(50, 90)
    )(call),
    "rambles": lambda call: "What an interesting thing to ask!",
}


def simulated(
    seed, *, gain=0.0, items=315, replicates=2, accuracy=0.0, drift=0.0, changing=1.0, nested=False
):
    """The paper's layout. `gain` sharpens the core arm's confidence, and nothing else differs.

    `accuracy` is in log-odds. `drift` is how much sharpness varies between one arm's batches,
    and `changing` is the share of rows that get noise of their own. With `nested`, no batch
    holds two arms.
    """
    rng = np.random.default_rng(seed)
    arm, replicate, item = np.indices((4, replicates, items)).reshape(3, -1)
    domain, batch = item % 21, replicate * 1000 + rng.permutation(items)[item] // 15
    if not nested:
        places = np.array([rng.permutation(items) for _ in range(replicates)])
        batch = replicate * 1000 + places[replicate, item] // 15
    ease = accuracy + np.linspace(-1.5, 1.5, 21)[domain] + 3 * rng.standard_normal(items)[item]
    luck = np.where(rng.random(len(arm)) < changing, rng.standard_normal(len(arm)), 0)
    correct = ease + 0.5 * luck * rng.standard_normal(len(arm)) > 0
    cell = np.unique(arm * 10**6 + batch, return_inverse=True)[1]
    sharpness = 0.4 + gain * (arm == 2) + drift * rng.standard_normal(cell.max() + 1)[cell]
    feeling = sharpness * (correct - 0.5) + rng.standard_normal(items)[item] + 0.6 * luck
    return pl.DataFrame(
        {
            "item": item,
            "arm": np.array(ARMS)[arm],
            "domain": domain,
            "batch": cell if nested else batch,
            "trap": item >= items - items // 15,
            "correct": correct,
            "confidence": (5 * np.round(20 * expit(1 + feeling))).astype(int),
        }
    )
