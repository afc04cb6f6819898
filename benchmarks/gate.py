"""The gate's service on loopback: what the proxy adds, what a decision costs, and a kill -9.

Run `python benchmarks/gate.py --help`. The server is `calibrant serve` in its own process.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median

import aiohttp
from timing import CALIBRANT

from calibrant.surrogate.surrogates import open_surrogate

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fake_server import FakeServer, Stream
from gate_rig import DONE, chunk

CLIENTS, ACKNOWLEDGED, DECISIONS, REPLIES = 64, 40, 24, 300
FIELDS = {"city": "string", "nights": "integer", "guests": "integer"}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": f"{name.replace('_', ' ').capitalize()} for a stay in a city.",
            "parameters": {"properties": {key: {"type": kind} for key, kind in FIELDS.items()}},
        },
    }
    for name in ("book_hotel", "quote_price", "hire_car")
]


def row(number):
    """The tools stay the same and so are cached: the case in which scoring is quickest."""
    stay = {"city": "Porto", "nights": 1 + number % 9, "guests": 1 + number // 9}
    request = "Book a hotel in {city} for {guests} guests and {nights} nights.".format(**stay)
    calls = [{"name": "book_hotel", "arguments": stay}]
    return {"messages": [{"role": "user", "content": request}], "tools": TOOLS, "calls": calls}


@contextmanager
def gate(surrogate, upstream, folder):
    program = [CALIBRANT, "serve", "--surrogate", surrogate]
    options = ["--port", "0", "--budget", "10%", "--wait", "0", "--upstream", upstream]
    with subprocess.Popen(program + options, cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        try:
            found = (re.match(r"Review: +(\S+)/review", line) for line in run.stderr)
            yield run, next(filter(None, found))[1]
        finally:
            run.kill()


async def timed(session, url, body=None):
    start = time.perf_counter()
    async with session.request("POST" if body else "GET", url, json=body) as response:
        response.raise_for_status()
        content = await response.read()
    return time.perf_counter() - start, content


async def proxy_cost(session, upstream, url):
    words = Stream([*(chunk({"content": " word"}) for _ in range(20)), chunk({}, "stop"), DONE])
    for name, reply, turns in [
        ("a short request", "Hello.", 1),
        ("a 100 kB request", "Hello.", 200),
        ("a stream of 20 chunks", words, 1),
    ]:
        upstream.script(reply)
        messages = [{"role": "user", "content": "word " * 100}] * turns
        body = {"model": "m", "messages": messages, "tools": TOOLS, "stream": reply is words}
        times = {upstream.origin: [], url: []}
        for _ in range(REPLIES):
            for origin, own in times.items():
                own.append((await timed(session, f"{origin}/v1/chat/completions", body))[0])
            upstream.calls.clear()
            upstream.script(reply)
        direct, through = (1000 * median(own) for own in times.values())
        print(f"No tool call, {name}: {direct:.2f} ms direct, {through - direct:+.2f} ms by proxy")


async def decision_cost(session, surrogate, url):
    bare, served = [], []
    for number in range(DECISIONS + 2):
        start = time.perf_counter()
        surrogate.assess(**row(number))
        bare.append(time.perf_counter() - start)
        served.append((await timed(session, f"{url}/v1/decisions", row(number)))[0])
    ratio = median(a / b for a, b in zip(served[2:], bare[2:], strict=True))
    print(f"A decision takes {ratio:.3f} times bare scoring, which is {median(bare[2:]):.3f} s")


async def load_and_kill(session, server, url):
    numbers, acknowledged, health = count(100), [], []

    async def client():
        with suppress(aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
            while True:
                _, content = await timed(session, f"{url}/v1/decisions", row(next(numbers)))
                acknowledged.append(json.loads(content))
                if len(acknowledged) == ACKNOWLEDGED:
                    server.kill()

    async def watch():
        while len(acknowledged) < ACKNOWLEDGED:
            try:
                health.append((await timed(session, f"{url}/healthz"))[0])
            except aiohttp.ClientError:
                assert len(acknowledged) >= ACKNOWLEDGED, "/healthz failed before the kill"
            await asyncio.sleep(0.02)

    await asyncio.gather(watch(), *(client() for _ in range(CLIENTS)))
    print(
        f"With {CLIENTS} clients, /healthz answered all {len(health)} checks: "
        f"median {1000 * median(health):.1f} ms, slowest {1000 * max(health):.0f} ms"
    )
    return acknowledged


async def main(name, proxy_only):
    session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
    async with session:
        with FakeServer() as upstream, tempfile.TemporaryDirectory() as folder:
            with gate(name, upstream.url, folder) as (server, url):
                await proxy_cost(session, upstream, url)
                if proxy_only:
                    return
                await decision_cost(session, open_surrogate(name), url)
                acknowledged = await load_and_kill(session, server, url)
            with gate(name, upstream.url, folder) as (_, url):
                lost = 0
                for each in acknowledged:
                    async with session.get(f"{url}/v1/decisions/{each['id']}") as response:
                        lost += await response.json() != each | {"review": None}
    print(f"After kill -9 and a restart, {lost} of {len(acknowledged)} acknowledged are lost")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # or two processes' spinning threads slow each other
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surrogate", default="hf/HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--proxy-only", action="store_true")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.surrogate, arguments.proxy_only))
