import pytest
from fake_server import failure

from calibrant.models.protocol import Request
from calibrant.models.registry import open_model
from calibrant.runs.barrier import BARRIER
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.plan import Job, outcomes, preview
from calibrant.runs.runner import run


def job(model, prompt):
    return Job(model, "key", Request([{"role": "user", "content": prompt}]))


def chained(model, folder):
    first = [job(model, str(n)) for n in range(5)]
    yield from first
    yield BARRIER
    for entry in outcomes(first, folder):
        if entry.result:
            yield job(model, entry.result["text"])


def test_a_plan_sees_every_earlier_reply_after_a_barrier(server, tmp_path):
    server.delay = 0.02
    model = open_model("openai/m", base_url=server.url)
    assert preview(chained(model, tmp_path), tmp_path)[model.name].calls == 5
    assert run(chained(model, tmp_path), tmp_path).answered == 10
    assert sorted(server.prompts[5:]) == [f"re: {n}" for n in range(5)]
    assert run(chained(model, tmp_path), tmp_path).reused == 10


def test_a_stopped_run_does_not_pass_a_barrier(server, tmp_path):
    server.script(failure(429, code="insufficient_quota"))
    passed = []

    def plan():
        yield job(open_model("openai/m", base_url=server.url), "first")
        yield BARRIER
        passed.append(True)

    with pytest.raises(Incomplete):
        run(plan(), tmp_path)
    assert not passed
