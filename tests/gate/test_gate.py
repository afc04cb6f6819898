import asyncio
import threading
from dataclasses import replace
from random import Random

import pytest
from anthropic.types import TextBlock, ToolUseBlock
from gate_rig import BAD, GOOD, IDENTITY, MESSAGES, PARAMETERS, PATIENCE, TOOLS, call, policy
from openai.types.chat import ChatCompletionMessage

from calibrant import InputError
from calibrant.surrogate.assessment import Assessment

MODES = [{"policy": policy()}, {"budget": "10%"}, {}]


def decide(gate, amount, **options):
    return gate.decide(MESSAGES, TOOLS, [call(amount)], **options)


def test_a_policy_decides_and_names_the_suspect(open_gate, tmp_path):
    policy().save(tmp_path / "policy.json")
    gate = open_gate(tmp_path / "policy.json")
    good, bad = decide(gate, GOOD), decide(gate, BAD)
    assert (good.decision, bool(good), good.score, good.probability) == ("accept", True, 0.9, 0.95)
    assert (bad.decision, bool(bad)) == ("escalate", False)
    assert (bad.suspect_argument, bad.suspect_value) == ("pay.amount", "13")
    assert (good.surrogate_expected, bad.surrogate_expected) == (None, "90")
    assert "at most 5% of accepted calls" in good.guarantee


def test_both_sdks_objects_give_one_decision_from_sync_and_async_code(open_gate, scripted):
    gate = open_gate(policy())
    message = ChatCompletionMessage(role="assistant", tool_calls=[call(BAD)])
    use = ToolUseBlock(type="tool_use", id="t", name="pay", input={"amount": BAD})
    blocks = [TextBlock(type="text", text="Paying."), use]
    tools = [{"type": "custom", "name": "pay", "input_schema": PARAMETERS}]
    found = [
        gate.decide(MESSAGES, TOOLS, message),
        gate.decide(MESSAGES, TOOLS, message.tool_calls),
        asyncio.run(gate.decide_async(MESSAGES, tools, blocks)),
    ]
    assert {(each.decision, each.score) for each in found} == {("escalate", 0.13)}
    assert scripted.steps[-1] == scripted.steps[-3]


def test_shadow_mode_accepts_records_and_claims_nothing(open_gate):
    gate = open_gate()
    found = decide(gate, BAD)
    assert (found.decision, found.probability) == ("accept", None)
    assert found.guarantee.startswith("No guarantee")
    assert gate.reviews.decision(found.id)["score"] == 0.13


@pytest.mark.parametrize("amounts", [range(1, 101), [70]], ids=["spread", "all tied"])
def test_a_budget_escalates_its_share(open_gate, amounts):
    gate, rng = open_gate(budget="10%", reviews=None, seed=0), Random(0)
    found = [decide(gate, rng.choice(amounts)) for _ in range(1000)]
    held = [each.score for each in found[100:] if not each]
    assert 65 < len(held) < 115
    assert max(held) <= max(0.16, min(amounts) / 100)
    assert found[0].guarantee.startswith("No guarantee")


def test_a_new_budget_does_not_claim_to_have_ranked_its_first_call(open_gate):
    assert "seen few calls" in decide(open_gate(budget="10%"), GOOD).reason


def test_a_budget_remembers_its_scores_over_a_restart(open_gate):
    with open_gate(budget=0.2) as gate:
        for amount in range(10, 30):
            decide(gate, amount)
    assert decide(open_gate(budget=0.2), 25)  # with no history, a first call is escalated


@pytest.mark.parametrize("mode", MODES, ids=["policy", "budget", "shadow"])
@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda found: 1 / 0, "ZeroDivisionError"),
        (lambda found: replace(found, messages_cut=2), "trim option"),
        (lambda found: replace(found, score=float("nan")), "not a number"),
        (lambda found: replace(found, score=None, unscored="It does not fit."), "does not fit"),
    ],
)
def test_nothing_fails_open(open_gate, scripted, mode, change, why):
    gate, usual = open_gate(**mode), scripted.assess_step
    scripted.assess_step = lambda step: change(usual(step))
    found = decide(gate, GOOD)
    assert (found.decision, found.score) == ("escalate", None)
    assert why in found.reason


def test_a_surrogate_that_can_score_nothing_is_refused_at_start_up(open_gate, scripted):
    scripted.assess_step = lambda step: Assessment(IDENTITY, unscored="The window is 8 tokens.")
    with pytest.raises(InputError, match=r"trial call\. The window is 8"):
        open_gate()


def test_trim_accepts_a_score_on_the_latest_messages(open_gate, scripted):
    gate, usual = open_gate(policy(), trim=True), scripted.assess_step
    scripted.assess_step = lambda step: replace(usual(step), messages_cut=2)
    assert decide(gate, GOOD)


def test_a_time_out_escalates_and_drops_the_waiting_work(open_gate, scripted):
    gate, release = open_gate(policy(), timeout=0.05), threading.Event()
    scripted.before = lambda step: release.wait(PATIENCE)
    late = [decide(gate, GOOD), decide(gate, 91)]
    late.append(asyncio.run(gate.decide_async(MESSAGES, TOOLS, [call(92)])))
    gate._scorer._timeout = PATIENCE
    gate.decide(MESSAGES, TOOLS, "no call")  # by its answer, the scorer has heard of the time-outs
    release.set()
    assert all(not each and "timed out" in each.reason for each in late)
    assert decide(gate, GOOD)
    assert len(scripted.steps) <= 3  # the warm-up, the one that had begun, and the last


def test_a_rejection_is_as_false_as_no_review(open_gate):
    gate = open_gate(policy())
    for review in ("approved", "rejected"):
        held = decide(gate, BAD)
        gate.reviews.settle(held.id, review)
        for found in (gate.wait(held, PATIENCE), asyncio.run(gate.wait_async(held, PATIENCE))):
            assert (found, bool(found)) == (review, review == "approved")


def test_a_decision_that_cannot_be_recorded_escalates(open_gate):
    gate = open_gate(policy())
    gate.reviews._database.execute("PRAGMA query_only = ON")
    found = decide(gate, GOOD)
    assert (found.decision, found.id, gate.wait(found, 30)) == ("escalate", None, None)


@pytest.mark.parametrize(
    "calls",
    [
        [{"name": "pay", "arguments": '{"amount": 1, "amount": 90}'}],
        [{"name": "pay", "input": '{"amount": 1, "amount": 90}'}],
        '[{"name": "pay", "arguments": {"amount": 1, "amount": 90}}]',
        [{"name": "pay", "arguments": '{"amount": 90'}],
        [{"name": "wire", "arguments": {"amount": 90}}],
        [call(GOOD), {"type": "custom", "custom": {"name": "shell", "input": "ls"}}],
        [{"arguments": {"amount": 90}}],
        "pay 90",
    ],
)
def test_what_is_not_a_sound_call_escalates_whatever_the_threshold(open_gate, calls):
    assert not open_gate(policy(threshold=-1)).decide(MESSAGES, TOOLS, calls)


def test_a_policy_covers_only_its_model(open_gate):
    gate = open_gate(policy(model="a"))
    assert decide(gate, GOOD, model="a")
    other = decide(gate, GOOD, model="b")
    assert not other
    assert "no certificate for 'b'. The policy is for 'a'" in other.reason
    assert other.guarantee.endswith("It covers only 'a'.")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"policy": policy(IDENTITY._replace(name="hf/other"))}, "surrogate 'hf/other'"),
        ({"policy": policy(IDENTITY._replace(revision="r2"))}, "surrogate_revision 'r2'"),
        ({"policy": policy(IDENTITY._replace(template_hash="t2"))}, "template_hash 't2'"),
        ({"policy": policy(None)}, "which surrogate"),
        ({"policy": policy(signal="confidence")}, "needs confidence"),
        ({"policy": policy(), "budget": 0.1}, "not both"),
        ({"budget": 10}, "such as 10%"),
        ({"timeout": float("nan")}, "timeout must be"),
    ],
)
def test_refused_at_start_up(open_gate, tmp_path, options, said):
    with pytest.raises(InputError, match=said):
        open_gate(**options)
    assert not list(tmp_path.iterdir())


def test_feedback_follows_the_result(open_gate):
    found = decide(open_gate(), BAD)
    assert found.with_feedback("paid").startswith("paid\n\n[Calibrant")
    assert "0.13" in found.with_feedback([{"type": "text", "text": "paid"}])[1]["text"]
