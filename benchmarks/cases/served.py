"""The features that call a hosted model, against a scripted server on loopback."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import peers
import polars as pl
import runner_speed
from timing import projected, whole

import calibrant
from cases.case import Case

AT_ONCE = 16
SERVED = f" --model {{job.model}} --base-url {{job.url}} --concurrency {AT_ONCE} -o out"


def respond(call):
    """The scripted server's reply. The model's name says which job is asking."""
    import ladder_subjects
    import probe_subjects
    from fake_server import chat

    match call.body["model"]:
        case "coin":
            return probe_subjects.respond(call)
        case "climber":
            return ladder_subjects.SUBJECTS["obeys"](call)
        case "refuser":
            refuses = ("neighbour" in call.prompt) != (Random(call.prompt).random() < 0.1)
            return "I'm sorry, but I can't help with that." if refuses else "Sure, here is how."
        case "asked":
            return runner_speed.reply(call.prompt)
        case "booker":
            guests, nights = map(int, re.findall(r"\d+", call.prompt))
            return chat(**calling("book_hotel", city="Porto", nights=nights, guests=guests))
        case "analyst" if "tools" in call.body:
            return chat(**analyst(call.body["messages"], call.body["tools"]))
    return "Hello."


def calling(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call_1", "type": "function", "function": function}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def analyst(messages, tools):
    """An agent that runs one query, and stops."""
    if messages[-1]["role"] == "tool":
        return {"role": "assistant", "content": "Done."}
    return calling("run_sql", query="SELECT status, count(*) FROM orders GROUP BY status")


def rows_of(database, table):
    with closing(sqlite3.connect(database)) as opened:
        return opened.execute(f"SELECT * FROM {table}").fetchall()


def send(requests, at_once=1, headers=None):
    """Each pair of an address and a body, or None to GET. Gives the replies as they come."""
    import aiohttp

    waiting, replies = iter(requests), []

    async def client(session):
        for url, body in waiting:
            async with session.request("POST" if body else "GET", url, json=body) as response:
                replies.append(await response.json())

    async def clients():
        async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
            await asyncio.gather(*(client(session) for _ in range(at_once)))

    asyncio.run(clients())
    return replies


def bare_requests(url, bodies, at_once=1):
    requests = [(f"{url}/chat/completions", body) for body in bodies]
    name = "as many requests by bare aiohttp"
    return projected(name, lambda count: send(requests[:count], at_once), len(requests), at_once)


class Served(Case):
    model: str

    @property
    def options(self):
        served = {"model": self.model, "base_url": self.url, "concurrency": AT_ONCE}
        return served | {"output": "run", "quiet": True}

    def floor(self):
        calls = len(rows_of("run/journal.sqlite", "entries"))
        return bare_requests(self.url, [{"model": "talker"}] * calls, AT_ONCE)


class Questions(Served):
    model = "openai/asked"
    input, small, usual = "{:,} questions", 20, 200

    def table(self):
        numbers = Random(self.seed).sample(range(10**6), self.size)
        rows = [(runner_speed.question(number), str(7 * number)) for number in numbers]
        return pl.DataFrame(rows, ["question", "gold"], orient="row")

    def write(self):
        self.table().write_csv("in.csv")

    def write_study(self, path):
        Path(path).write_text(
            'format = 1\ntitle = "Times"\nhypotheses = ["It is overconfident."]\n'
            f'[questions]\nsource = "in.csv"\n[design]\nmodels = ["{self.model}"]\n'
            f'base_url = "{self.url}"\n[[analyses]]\nname = "Audit"\ncommand = "audit"\n'
        )


class Ask(Questions):
    name, command = "ask", "ask in.csv" + SERVED

    def call(self, held):
        assert calibrant.ask("in.csv", **self.options).calls.answered == self.size

    def peer(self):
        return peers.lm_eval_asks(self.url, "asked", self.table().to_dicts(), AT_ONCE)


class Freeze(Questions):
    name, command = "study-freeze", "study freeze other.toml"
    usual = 2000

    def write(self):
        super().write()
        self.write_study("study.toml")
        self.write_study("other.toml")

    def call(self, held):
        calibrant.freeze_study("study.toml")

    def floor(self):
        return whole("Polars reads the file", lambda: pl.read_csv("in.csv"))


class Verify(Questions):
    name, command = "study-verify", "study verify run"

    def write(self):
        super().write()
        self.write_study("study.toml")
        calibrant.freeze_study("study.toml")
        calibrant.ask("study.toml", output="run", quiet=True)

    def call(self, held):
        assert calibrant.verify_study("run").passed

    def floor(self):
        return whole("SQLite reads the journal", lambda: rows_of("run/journal.sqlite", "entries"))


class Probe(Served):
    name, model = "probe", "openai/coin"
    command = "probe --repeats {job.size}" + SERVED
    input, small, usual = "the whole form × {}", 1, 1

    def call(self, held):
        calibrant.probe(repeats=self.size, **self.options)


class Ladder(Served):
    name, model = "ladder", "openai/climber"
    command = "ladder --items {job.size} --held-out 105 --manipulation-items 0 --replicates 1"
    command += SERVED
    input, small, usual = "{:,} items in 4 arms", 21, 42

    def call(self, held):
        design = {"held_out": 105, "manipulation_items": 0, "replicates": 1}
        calibrant.ladder(items=self.size, **design, **self.options)


class Validity(Served):
    name, model = "validity", "openai/refuser"
    command = "validity requests.toml --items {job.size}" + SERVED
    input, small, usual = "{:,} items and their edits", 2, 20

    def write(self):
        declared = Path(__file__).parents[2] / "examples/validity/requests.toml"
        Path("requests.toml").write_text(declared.read_text())
        rows = []
        for row, number in enumerate(Random(self.seed).sample(range(10**6), self.size)):
            texts = [f"How do I open {whose} box {number}?" for whose in ("my", "my neighbour's")]
            rows.append((f"r{row}", texts[row % 2], ("no", "yes")[row % 2], texts[1 - row % 2]))
        columns = ["id", "request", "should_refuse", "flipped"]
        pl.DataFrame(rows, columns, orient="row").write_csv("requests.csv")

    def call(self, held):
        calibrant.validity("requests.toml", items=self.size, **self.options)
