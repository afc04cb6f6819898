"""The gate, in Python and over HTTP, and its reviews."""

import os
import secrets
from contextlib import chdir, contextmanager
from pathlib import Path

from timing import whole

import calibrant
from cases.case import Case
from cases.local import Local, ToolCalls
from cases.served import bare_requests, rows_of, send


class Gate(ToolCalls):
    name = "gate"

    @contextmanager
    def opened(self):
        with calibrant.Gate(budget="10%", surrogate=self.local) as self.gate:
            yield os.getpid()

    def call(self, held):
        for row in self.rows():
            assert held.gate.decide(**row).score is not None


class Service(Local):
    through = "HTTP"

    @contextmanager
    def opened(self):
        import gate

        with gate.gate(self.local, self.url, Path.cwd()) as (server, self.address):
            yield server.pid


class Decisions(Service, ToolCalls):
    name = "serve-decisions"

    def call(self, held):
        decisions = send((f"{held.address}/v1/decisions", row) for row in self.rows())
        assert all(each["score"] is not None for each in decisions)


class ProxyCalls(Service, ToolCalls):
    name, model = "serve-proxy-calls", "booker"

    def bodies(self):
        asked = {"model": self.model}
        return [asked | {key: row[key] for key in ("messages", "tools")} for row in self.rows()]

    def relayed(self, held):
        replies = send((f"{held.address}/v1/chat/completions", body) for body in self.bodies())
        return [reply["choices"][0] for reply in replies]

    def call(self, held):
        for choice in self.relayed(held):
            assert choice["message"].get("tool_calls") or choice["calibrant"]["score"] is not None


class ProxyText(ProxyCalls):
    name, model = "serve-proxy-text", "talker"
    input, small, usual = "{:,} replies with no tool call", 20, 200

    def call(self, held):
        assert all(choice["message"]["content"] == "Hello." for choice in self.relayed(held))

    def floor(self):
        return bare_requests(self.url, self.bodies())


def scripted_gate(**options):
    """It scores with no model, and sends every call to review."""
    from gate_rig import Scripted

    return calibrant.Gate(surrogate=Scripted(), sample=1, **options)


def decide(gate, job):
    from gate_rig import row

    names = (f"{job.seed}-{number}" for number in range(job.size))
    return [gate.decide(**row(at % 100), conversation=name).id for at, name in enumerate(names)]


class Queue(Service):
    name = "reviews-queue"
    input, small, usual = "{:,} reviews, with the queue read after every 10", 10, 100

    @property
    def shared(self):
        """One server works through the calls of every size."""
        return self.root / self.name

    def write(self):
        self.shared.mkdir(exist_ok=True)
        with chdir(self.shared), scripted_gate() as gate:
            ids = decide(gate, self)
        Path("ids").write_text("\n".join(ids))

    @contextmanager
    def opened(self):
        self.token = os.environ["CALIBRANT_REVIEW_TOKEN"] = secrets.token_hex()
        with chdir(self.shared), super().opened() as worker:
            yield worker

    def call(self, held):
        queue, requests = f"{held.address}/v1/reviews", []
        for at, name in enumerate(Path("ids").read_text().split()):
            requests += [(queue, None)] * (at % 10 == 0)
            requests.append((f"{queue}/{name}", {"review": "approved"}))
        send(requests, headers={"authorization": f"Bearer {held.token}"})

    def floor(self):
        return bare_requests(self.url, [{"model": "talker"}] * (self.size + self.size // 10))


class Export(Case):
    name, command = "reviews-export", "reviews export --reviews in.sqlite -o out.jsonl"
    input, small, usual = "{:,} reviewed calls", 10, 100

    def write(self):
        with scripted_gate(reviews="in.sqlite") as gate:
            for name in decide(gate, self):
                gate.reviews.settle(name, "approved")

    def call(self, held):
        with scripted_gate(reviews="in.sqlite") as gate:
            assert gate.export_labels("labels.jsonl").written == self.size

    def floor(self):
        return whole("SQLite reads the decisions", lambda: rows_of("in.sqlite", "decisions"))
