"""The rows of `everything.py` that read a file and call no model."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from everything_case import Case

import calibrant

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def answers(seed, items, *, models=5, slices=6, repeats=1, continuous=False):
    """Four-option answers, with a confidence that follows each item's ease."""
    rng = np.random.default_rng(seed)
    model, item, _ = np.indices((models, items, repeats)).reshape(3, -1)
    ease = np.linspace(1, 2.5, models)[model] + rng.normal(0, 1.5, items)[item]
    correct = rng.logistic(size=len(item)) < ease
    confidence = 1 / (1 + np.exp(-rng.normal(ease, 0.7)))
    return pl.select(
        model=pl.format("model-{}", pl.Series(model)),
        item=pl.format("q{}", pl.Series(item)),
        domain=pl.format("domain-{}", pl.Series(item % slices)),
        answer=pl.Series(list("ABCD")).gather(~correct * rng.integers(1, 4, len(item))),
        confidence=confidence if continuous else np.round(20 * confidence) / 20,
        correct=correct,
    )


def replies(seed, count, characters=0):
    """A question, its gold answer and a reply for each row. No two are the same."""
    rng = np.random.default_rng(seed)
    syllables = np.array([a + b for a in "bdfgklmprstvz" for b in "aeiou"])
    for row in range(count):
        first, last, other = ("".join(each).title() for each in rng.choice(syllables, (3, 4)))
        gold, wrong = (
            (f"{first} {last}", other) if row % 2 else map(str, rng.integers(10**7, size=2))
        )
        step = f"Step {row}: the records of {other} list 12 names, so I check them again.\n"
        said = f"Answer: {gold if rng.random() < 0.7 else wrong}\nConfidence: {rng.integers(101)}%"
        yield f"What does entry {row} hold?", gold, step * (characters // len(step)) + said


class OnAnswers(Case):
    input, small, usual = "{:,} rows of 5 models", 1000, 50_000
    baseline = "Polars reads the file"

    def table(self):
        return answers(self.seed, self.size // 5)

    def write(self):
        self.table().write_csv("in.csv")

    def floor(self, held):
        pl.read_csv("in.csv")


class ManyModels:
    input, small, usual = "{:,} models, 200 items", 5, 50

    def table(self):
        return answers(self.seed, 200, models=self.size)


class ManySlices:
    input, small, usual = "{:,} slices of 100 rows", 5, 100

    def table(self):
        return answers(self.seed, 100 * self.size, models=1, slices=self.size)


class Repeated:
    input, small, usual = "{:,} continuous scores, 5 for each item", 1000, 10_000

    def table(self):
        return answers(self.seed, self.size // 10, models=2, repeats=5, continuous=True)


class Audit(OnAnswers):
    name, command = "audit, with its report", "audit in.csv --by domain --report out.html"

    def call(self, held):
        calibrant.audit("in.csv", by="domain").save_report("out.html")


class AuditModels(ManyModels, OnAnswers):
    name, command = "audit, 500 models", "audit in.csv"

    def call(self, held):
        calibrant.audit("in.csv")


class AuditSlices(ManySlices, OnAnswers):
    name, command = "audit, 1,000 slices", "audit in.csv --by domain"

    def call(self, held):
        calibrant.audit("in.csv", by="domain")


class AuditRepeated(Repeated, AuditModels):
    name = "audit, repeated items"


class Logs(Case):
    name, command = "logs", "audit in.jsonl gold.csv"
    input, small, usual = "an OpenAI batch of {:,} replies", 100, 2000
    baseline = "`json.loads` of each line"

    def write(self):
        from fake_server import chat

        rows = list(replies(self.seed, self.size))
        ids = [f"request-{row}" for row in range(self.size)]
        pl.DataFrame({"custom_id": ids, "gold": [row[1] for row in rows]}).write_csv("gold.csv")
        with Path("in.jsonl").open("w") as file:
            for name, (*_, reply) in zip(ids, rows, strict=True):
                response = {"status_code": 200, "request_id": name, "body": chat(reply)}
                line = {"id": f"batch_req_{name}", "custom_id": name, "response": response}
                print(json.dumps(line | {"error": None}), file=file)

    def call(self, held):
        assert calibrant.audit(["in.jsonl", "gold.csv"]).rows.used == self.size

    def floor(self, held):
        for line in Path("in.jsonl").read_bytes().splitlines():
            json.loads(line)


class Grade(OnAnswers):
    name, command = "grade", "grade in.csv -o out.csv"
    input, small, usual = "{:,} replies", 100, 2000

    def table(self, *shape):
        rows = list(replies(self.seed, *shape or [self.size]))
        return pl.DataFrame(rows, ["question", "gold", "reply"], orient="row")

    def call(self, held):
        calibrant.grade("in.csv").save("graded.csv")


class GradeLong(Grade):
    name = "grade, long replies"
    input, small, usual = "200 replies of {:,} characters", 500, 10_000

    def table(self):
        return super().table(200, self.size)


class Panel(OnAnswers):
    name, command = "panel", "panel in.csv"

    def call(self, held):
        calibrant.panel("in.csv")


class PanelModels(ManyModels, Panel):
    name = "panel, 500 models"


class Certify(OnAnswers):
    name, command = "certify", "certify in.csv --max-error 10% -o out.json"
    small = 5000

    def call(self, held):
        calibrant.certify("in.csv", max_error="10%").save_policy("policy.json")


class Check(Certify):
    name, command = "check", "check policy.json in.csv"

    def write(self):
        super().write()
        earlier = answers(self.seed + 100, 2000)
        calibrant.certify(earlier, max_error="10%").save_policy("policy.json")

    def call(self, held):
        calibrant.check("policy.json", "in.csv")


class Decide(Check):
    name, command = "check, `Policy.decide`", ""
    input, small, usual = "{:,} decisions", 1000, 20_000
    baseline = "a look-up and a comparison"

    @contextmanager
    def opened(self):
        self.policy = calibrant.Policy.load("policy.json")
        self.rows = pl.read_csv("in.csv").select("model", "confidence").to_dicts()
        with super().opened() as worker:
            yield worker

    def call(self, held):
        for row in held.rows * (self.size // len(held.rows)):
            held.policy.decide(row)

    def floor(self, held):
        thresholds, accepted = {rule.model: rule.threshold for rule in held.policy.rules}, 0
        for row in held.rows * (self.size // len(held.rows)):
            accepted += row["confidence"] >= thresholds.get(row["model"], 2)


class Metacognition(OnAnswers):
    name, command = "metacognition", "metacognition in.csv --median-split"
    input, usual = "{:,} continuous scores of 5 models", 20_000

    def table(self):
        return answers(self.seed, self.size // 5, continuous=True)

    def call(self, held):
        calibrant.metacognition("in.csv", median_split=True)


class Probe(OnAnswers):
    name, command = "probe, from answers", "probe in.csv"
    input, small, usual = "{:,} people", 1, 10

    def table(self):
        import probe

        probe.rng = np.random.default_rng(self.seed)
        return probe.sitting(probe.NULLS["calibrated"], 1, self.size)

    def call(self, held):
        calibrant.probe("in.csv")


class Profile(OnAnswers):
    name = "profile build"
    command = "profile build in.csv --model model-0 --sign key -o out.json"

    def write(self):
        from calibrant.store.signing import create_key

        super().write()
        create_key(Path("key"))

    def call(self, held):
        calibrant.build_profile("in.csv", model="model-0", sign="key", output="profile.json")


class Ladder(OnAnswers):
    name, command = "ladder, from rows", "ladder in.csv"
    input, small, usual = "{:,} items in 4 arms, twice", 63, 630

    def table(self):
        from ladder_subjects import simulated

        return simulated(self.seed, items=self.size)

    def call(self, held):
        calibrant.ladder("in.csv")


CASES = [Audit, AuditModels, AuditSlices, AuditRepeated, Logs, Grade, GradeLong, Panel, PanelModels]
CASES += [Certify, Check, Decide, Metacognition, Probe, Profile, Ladder]
