"""The features that read a table and call no model."""

import hashlib
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import peers
import polars as pl
from inputs import answers, replies
from timing import command, projected, whole

import calibrant
from cases.arrays import rating_counts
from cases.case import Case


class OnAnswers(Case):
    input, small, usual = "{:,} rows of 5 models", 1000, 50_000

    def table(self):
        return answers(self.seed, self.size // 5)

    def write(self):
        self.table().write_csv("in.csv")

    def floor(self):
        return whole("Polars reads the file", lambda: pl.read_csv("in.csv"))


class ManyModels:
    input, small, usual = "{:,} models, 200 items", 5, 50

    def table(self):
        return answers(self.seed, 200, models=self.size)


def aurocs_alone(table, *groupings, signals=("confidence",)):
    """A peer's interval for each group. The groups of one grouping are all of a size."""
    kinds = []
    for groups in map(table.partition_by, groupings):
        first = groups[0]
        kinds += [(len(groups), first["correct"].to_numpy(), first[s].to_numpy()) for s in signals]
    found = peers.auroc_intervals(*kinds)
    return found._replace(name=f"{found.name}, the AUROC intervals alone")


class Audit(OnAnswers):
    name, command = "audit", "audit in.csv --by domain --report out.html"
    input = "{:,} rows of 5 models, by domain, with the report"

    def call(self, held):
        calibrant.audit("in.csv", by="domain").save_report("report.html")

    def peer(self):
        return aurocs_alone(self.table(), "model", ["model", "domain"])


class AuditModels(ManyModels, OnAnswers):
    name, command = "audit-models", "audit in.csv"

    def call(self, held):
        calibrant.audit("in.csv")

    def peer(self):
        return aurocs_alone(self.table(), "model")


class AuditSlices(Audit):
    name, command = "audit-slices", "audit in.csv --by domain"
    input, small, usual = "{:,} slices of 100 rows", 5, 100

    def table(self):
        return answers(self.seed, 100 * self.size, models=1, slices=self.size)

    def call(self, held):
        calibrant.audit("in.csv", by="domain")


class AuditRepeats(AuditModels):
    name = "audit-repeats"
    input, small, usual = "{:,} continuous scores, 5 for each item", 1000, 10_000

    def table(self):
        return answers(self.seed, self.size // 10, models=2, repeats=5, continuous=True)


class Grade(OnAnswers):
    name, command = "grade", "grade in.csv -o out.csv"
    input, small, usual = "{:,} replies", 100, 2000

    def table(self, *shape):
        rows = list(replies(self.seed, *shape or [self.size]))
        return pl.DataFrame(rows, ["question", "gold", "reply"], orient="row")

    def call(self, held):
        calibrant.grade("in.csv").save("graded.csv")

    def floor(self):
        pattern = re.compile(r"Answer: (.*)\nConfidence: (\d+)")

        def match():
            table = pl.read_csv("in.csv")
            pairs = table.select("reply", "gold").rows()
            correct = [pattern.search(reply)[1].lower() == gold.lower() for reply, gold in pairs]
            table.with_columns(correct=pl.Series(correct)).write_csv("matched.csv")

        return whole("one pattern and an exact match", match)


class GradeLong(Grade):
    name = "grade-long"
    input, small, usual = "200 replies of {:,} characters", 500, 10_000

    def table(self):
        return super().table(200, self.size)


class Panel(OnAnswers):
    name, command = "panel", "panel in.csv"

    def call(self, held):
        calibrant.panel("in.csv")

    def peer(self):
        table = self.table().with_columns(agreement=pl.len().over("item", "answer").cast(float))
        return aurocs_alone(table, "model", signals=("confidence", "agreement"))


class PanelModels(ManyModels, Panel):
    name = "panel-models"


def mapie_controllers(table):
    for model in table.partition_by("model"):
        yield peers.mapie_controller(
            model["correct"].to_numpy(), model["confidence"].to_numpy(), 0.1
        )


class Certify(OnAnswers):
    name, command = "certify", "certify in.csv --max-error 10% -o out.json"
    small = 5000

    def call(self, held):
        calibrant.certify("in.csv", max_error="10%").save_policy("policy.json")

    def peer(self):
        name = "MAPIE, the thresholds alone"
        return whole(name, lambda: list(mapie_controllers(pl.read_csv("in.csv"))))


class Check(OnAnswers):
    name, command = "check", "check policy.json in.csv"

    def earlier(self):
        return answers(self.seed + 100, 2000)

    def write(self):
        super().write()
        calibrant.certify(self.earlier(), max_error="10%").save_policy("policy.json")

    def call(self, held):
        calibrant.check("policy.json", "in.csv")


class Decide(Check):
    name, command = "policy-decide", ""
    input, small, usual = "{:,} decisions, one at a time", 1000, 20_000

    @contextmanager
    def opened(self):
        self.policy = calibrant.Policy.load("policy.json")
        self.rows = pl.read_csv("in.csv").select("model", "confidence").to_dicts()
        with super().opened() as worker:
            yield worker

    def call(self, held):
        for row in held.rows * (self.size // len(held.rows)):
            held.policy.decide(row)

    def peer(self):
        *_, best = mapie_controllers(self.earlier())
        confidences = self.table()["confidence"].to_list()

        def predict(count):
            for confidence in confidences[:count]:
                best.predict(np.array([[confidence]]))

        return projected("MAPIE's `predict`", predict, self.size)


class Metacognition(OnAnswers):
    name, command = "metacognition", "metacognition in.csv --median-split"
    input, usual = "{:,} continuous scores of 5 models", 20_000

    def table(self):
        return answers(self.seed, self.size // 5, continuous=True)

    def call(self, held):
        calibrant.metacognition("in.csv", median_split=True)

    def peer(self):
        models = self.table().partition_by("model")
        return peers.metadpy_fits(rating_counts(models[0])).times(len(models))


class Probe(OnAnswers):
    name, command = "probe-answers", "probe in.csv"
    input, small, usual = "{:,} people", 1, 10

    def table(self):
        import probe

        probe.rng = np.random.default_rng(self.seed)
        return probe.sitting(probe.NULLS["calibrated"], 1, self.size)

    def call(self, held):
        calibrant.probe("in.csv")


class Ratings(OnAnswers):
    name, command = "probe-ratings", "probe --ratings in.csv --level ordinal"
    input, small, usual = "{:,} items of 3 raters", 50, 500

    def table(self):
        rng = np.random.default_rng(self.seed)
        ratings = rng.integers(4, size=self.size) + rng.integers(2, size=(3, self.size))
        return pl.DataFrame(ratings.T, ["rater_1", "rater_2", "rater_3"]).with_row_index("item")

    def call(self, held):
        calibrant.probe(ratings="in.csv", level="ordinal")

    def peer(self):
        return peers.krippendorff_interval(self.table().drop("item").to_numpy().T)


class Ladder(OnAnswers):
    name, command = "ladder-rows", "ladder in.csv"
    input, small, usual = "{:,} items in 4 arms, twice", 63, 630

    def table(self):
        from ladder_subjects import simulated

        return simulated(self.seed, items=self.size)

    def call(self, held):
        calibrant.ladder("in.csv")

    def peer(self):
        return aurocs_alone(self.table().cast({"confidence": float}), "arm")


class BuildProfile(OnAnswers):
    name = "profile-build"
    command = "profile build in.csv --model model-0 --sign ../key -o out.json"

    def write(self):
        super().write()
        if not Path("../key").exists():
            command("profile", "keygen", "../key")

    def build(self):
        calibrant.build_profile("in.csv", model="model-0", sign="../key", output="profile.json")

    def call(self, held):
        self.build()


class VerifyProfile(BuildProfile):
    name, command = "profile-verify", "profile verify profile.json --trust ../key.pub --data in.csv"

    def write(self):
        super().write()
        self.build()

    def call(self, held):
        calibrant.verify_profile("profile.json", trust="../key.pub", data="in.csv")

    def floor(self):
        return whole("SHA-256 of the file", lambda: hashlib.sha256(Path("in.csv").read_bytes()))
