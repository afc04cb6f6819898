"""The rate of `calibrant.ask` beside Inspect AI's and the bare SDK's, or its memory as a run grows.

Everything runs on loopback.
"""

import argparse
import asyncio
import json
import re
import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from timing import in_own_process

REQUESTS, AT_ONCE, SERVER_SECONDS = 1500, 64, 0.05


def question(number):
    return f"What is {number} times 7?"


def reply(prompt):
    number = int(re.search(r"(\d+) times", prompt)[1])
    return json.dumps({"answer": str(7 * number + (number % 3 == 0)), "confidence": number % 101})


def respond(call):
    return reply(call.prompt)


def serve(addresses, delay, respond):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from fake_server import FakeServer

    with FakeServer(respond, delay=delay) as server:
        addresses.put(server.url)
        while True:
            time.sleep(1)
            server.calls.clear()


@contextmanager
def serving(delay, respond=respond):
    context = get_context("spawn")
    addresses = context.Queue()
    process = context.Process(target=serve, args=(addresses, delay, respond))
    process.start()
    try:
        yield addresses.get(timeout=60)
    finally:
        process.kill()


class Instant:
    """Takes HTTP out of the long memory check, which would otherwise last many minutes."""

    name = "instant"

    async def complete(self, request):
        from calibrant.models.protocol import Completion

        await asyncio.sleep(0)
        return Completion(reply(request.messages[0]["content"]), "instant", "this process")

    async def disconnect(self):
        pass


def calibrant(url, questions, samples=0):
    """Requests a second through the whole of `ask`, and peak memory in MB."""
    import polars as pl

    from calibrant import ask
    from calibrant.runs import roster

    if url is None:
        roster.open_model = lambda *_, **__: Instant()
    else:
        import openai  # noqa: F401

        import calibrant.models.openai_chat  # noqa: F401  (imports are outside every timing)
    count = questions * (1 + samples)
    with tempfile.TemporaryDirectory() as folder:
        table, numbers = Path(folder, "questions.csv"), range(questions)
        texts, golds = [question(n) for n in numbers], [7 * n for n in numbers]
        pl.DataFrame({"question": texts, "gold": golds}).write_csv(table)
        options = {"samples": samples, "concurrency": AT_ONCE, "quiet": True}
        start = time.perf_counter()
        run = ask(table, model="openai/fake", base_url=url, output=Path(folder, "run"), **options)
        rate = count / (time.perf_counter() - start)
        assert (run.calls.answered, run.rows.used) == (count, questions)
    return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def inspect(url):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model

    model = get_model("openai-api/fake/fake", base_url=url, api_key="none")
    task = Task(dataset=[Sample(input=question(n)) for n in range(REQUESTS)])
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        (log,) = eval(task, model=model, max_connections=AT_ONCE, log_dir=folder, display="none")
        rate = REQUESTS / (time.perf_counter() - start)
        assert log.status == "success", log.error
    return rate


def bare_sdk(url, requests=REQUESTS, at_once=AT_ONCE):
    import aiohttp  # noqa: F401  (imports are outside every timing)
    from openai import AsyncOpenAI, DefaultAioHttpClient

    async def ask_all():
        numbers = iter(range(requests))

        async def worker(create):
            for n in numbers:
                await create(model="fake", messages=[{"role": "user", "content": question(n)}])

        async with AsyncOpenAI(
            base_url=url, api_key="none", http_client=DefaultAioHttpClient()
        ) as c:
            await asyncio.gather(*(worker(c.chat.completions.create) for _ in range(at_once)))

    start = time.perf_counter()
    asyncio.run(ask_all())
    return requests / (time.perf_counter() - start)


def speed():
    with serving(SERVER_SECONDS) as url:
        ours = median(in_own_process(calibrant, url, REQUESTS)[0] for _ in range(3))
        bare, theirs = in_own_process(bare_sdk, url), in_own_process(inspect, url)
    print(
        f"{REQUESTS:,} requests, {AT_ONCE} at once; the limit is {AT_ONCE / SERVER_SECONDS:,.0f}/s"
    )
    print(f"calibrant.ask, with its journal, grading and audit: {ours:,.0f}/s")
    print(f"Bare SDK on aiohttp: {bare:,.0f}/s ({ours / bare:.2f}x)")
    print(f"Inspect AI, with no scorer: {theirs:,.0f}/s ({ours / theirs:.1f}x, target 10x)")


def memory(many, samples):
    sizes = (10_000, many)
    small, large = (in_own_process(calibrant, None, n // (1 + samples), samples)[1] for n in sizes)
    print(
        f"Peak memory, {1 + samples} requests a question: {small:.0f} MB at {sizes[0]:,} requests,"
        f" {large:.0f} MB at {many:,} ({large / small:.2f}x, target flat)"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="REQUESTS", help="check memory, not speed")
    parser.add_argument("--samples", type=int, default=99, help="for each question, with --memory")
    given = parser.parse_args()
    memory(given.memory, given.samples) if given.memory else speed()
