"""The rate of `calibrant.ask` beside Inspect AI's and the bare SDK's, or its memory as a run grows.

Everything runs on loopback.
"""

import argparse
import asyncio
import json
import re
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from timing import command, in_own_process

REQUESTS, AT_ONCE, SERVER_SECONDS = 1500, 64, 0.05
MODEL, FEW = "openai/fake", 10_000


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


def write_questions(folder, count):
    table = Path(folder, "questions.csv")
    with table.open("w", encoding="utf-8") as file:
        file.write("question,gold\n")
        file.writelines(f"{question(n)},{7 * n}\n" for n in range(count))
    return table


def calibrant(url):
    """Requests a second through the whole of `ask`."""
    import aiohttp  # noqa: F401  (imports are outside every timing)

    from calibrant import ask

    with tempfile.TemporaryDirectory() as folder:
        table, options = write_questions(folder, REQUESTS), {"concurrency": AT_ONCE, "quiet": True}
        start = time.perf_counter()
        run = ask(table, model=MODEL, base_url=url, output=Path(folder, "run"), **options)
        rate = REQUESTS / (time.perf_counter() - start)
        assert run.calls.answered == run.rows.used == REQUESTS
    return rate


def fill_journal(url, table, folder):
    """With the replies that the server would give, so that `ask` finds every call made."""
    from calibrant.batteries.load import load_questions
    from calibrant.models.protocol import Completion
    from calibrant.runs.ask.collection import Collection
    from calibrant.runs.trials.design import Design
    from calibrant.store.journal import Journal

    def entry(job):
        text = reply(job.request.messages[0]["content"])
        sent = {name: value for name, value in job.asked.items() if name != "messages"}
        usage = {"input_tokens": 10, "output_tokens": 5, "seconds": time.time() % 1}
        completion = Completion(text, "fake", url, sent=sent, started=time.time(), **usage)
        return job.entry(result=completion.to_json())

    trials = Collection.of(Design(models=MODEL, base_url=url), load_questions(table)).trials()
    with Journal.writing(folder) as journal:
        while entries := [entry(trial.answer_job()) for trial in islice(trials, 10_000)]:
            journal.add(entries)


def peak_memory(url, count, calls):
    """Of the whole command, in MB."""
    with tempfile.TemporaryDirectory() as folder:
        table, run = write_questions(folder, count), Path(folder, "run")
        if not calls:
            in_own_process(fill_journal, url, table, run)
        options = ("--model", MODEL, "--base-url", url, "--concurrency", AT_ONCE)
        return command("ask", table, "-o", run, *options).megabytes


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
        ours = median(in_own_process(calibrant, url) for _ in range(3))
        bare, theirs = in_own_process(bare_sdk, url), in_own_process(inspect, url)
    print(
        f"{REQUESTS:,} requests, {AT_ONCE} at once; the limit is {AT_ONCE / SERVER_SECONDS:,.0f}/s"
    )
    print(f"calibrant.ask, with its journal, grading and audit: {ours:,.0f}/s")
    print(f"Bare SDK on aiohttp: {bare:,.0f}/s ({ours / bare:.2f}x)")
    print(f"Inspect AI, with no scorer: {theirs:,.0f}/s ({ours / theirs:.1f}x, target 10x)")


def memory(many, calls):
    with serving(0) as url:
        small, large = (peak_memory(url, count, calls) for count in (FEW, many))
    print(
        f"Peak memory of calibrant ask: {small:.0f} MB for {FEW:,} questions, {large:.0f} MB for"
        f" {many:,} ({large / small:.2f}x, target flat)"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="QUESTIONS", help="check memory, not speed")
    parser.add_argument(
        "--stored", action="store_true", help="with --memory: fill the journal, and make no calls"
    )
    given = parser.parse_args()
    memory(given.memory, calls=not given.stored) if given.memory else speed()
