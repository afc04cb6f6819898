"""The runner's rate beside Inspect AI's and the bare SDK's, and its memory as a plan grows.

Everything runs on loopback. Pass a number of requests, such as 500000, for a longer memory check.
"""

import asyncio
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
    return f"What is {number} times 7? Give your answer and your confidence from 0 to 100."


def serve(addresses, delay):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from fake_server import FakeServer

    with FakeServer(delay=delay) as server:
        addresses.put(server.url)
        while True:
            time.sleep(1)
            server.calls.clear()


@contextmanager
def serving(delay):
    context = get_context("spawn")
    addresses = context.Queue()
    process = context.Process(target=serve, args=(addresses, delay))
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
        return Completion(request.messages[0]["content"], "instant", "this process")

    async def disconnect(self):
        pass


def calibrant(url, count):
    """Requests a second, and peak memory in MB."""
    from calibrant.models.protocol import Request
    from calibrant.models.registry import open_model
    from calibrant.runs.limits import Limits
    from calibrant.runs.plan import Job, outcomes, preview
    from calibrant.runs.runner import run

    model = open_model("openai/fake", base_url=url, api_key="none") if url else Instant()

    def plan():
        for n in range(count):
            yield Job(model, str(n), Request([{"role": "user", "content": question(n)}]))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        total = preview(plan(), folder)[model.name].calls
        start = time.perf_counter()
        run(plan(), folder, Limits(concurrency=AT_ONCE), total=total, quiet=True)
        rate = count / (time.perf_counter() - start)
        assert sum(entry.result is not None for entry in outcomes(plan(), folder)) == count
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


def bare_sdk(url):
    import aiohttp  # noqa: F401  (imports are outside every timing)
    from openai import AsyncOpenAI, DefaultAioHttpClient

    async def ask_all():
        numbers = iter(range(REQUESTS))

        async def worker(create):
            for n in numbers:
                await create(model="fake", messages=[{"role": "user", "content": question(n)}])

        async with AsyncOpenAI(
            base_url=url, api_key="none", http_client=DefaultAioHttpClient()
        ) as c:
            await asyncio.gather(*(worker(c.chat.completions.create) for _ in range(AT_ONCE)))

    start = time.perf_counter()
    asyncio.run(ask_all())
    return REQUESTS / (time.perf_counter() - start)


def compare_memory(label, url, few, many):
    (_, small), (rate, large) = (in_own_process(calibrant, url, count) for count in (few, many))
    print(
        f"Peak memory, {label}: {small:.0f} MB at {few:,} requests, {large:.0f} MB at {many:,}"
        f" ({large / small:.2f}x, target flat; {rate:,.0f}/s)"
    )


def main():
    with serving(SERVER_SECONDS) as url:
        ours = median(in_own_process(calibrant, url, REQUESTS)[0] for _ in range(3))
        bare, theirs = in_own_process(bare_sdk, url), in_own_process(inspect, url)
    print(
        f"{REQUESTS:,} requests, {AT_ONCE} at once; the limit is {AT_ONCE / SERVER_SECONDS:,.0f}/s"
    )
    print(f"Calibrant, journal included: {ours:,.0f}/s")
    print(f"Bare SDK on aiohttp: {bare:,.0f}/s ({ours / bare:.2f}x)")
    print(f"Inspect AI: {theirs:,.0f}/s ({ours / theirs:.1f}x, target 10x)", flush=True)
    with serving(0) as url:
        compare_memory("over HTTP", url, 3_000, 15_000)
    compare_memory("instant model", None, 20_000, int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
