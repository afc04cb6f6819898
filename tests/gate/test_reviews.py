import json
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from gate_rig import BAD, GOOD, MESSAGES, TOOLS, call, policy
from typer.testing import CliRunner

import calibrant
from calibrant.cli import app
from calibrant.gate.reviews import Reviews

FIXTURE = Path(__file__).with_name("reviews_v1.sqlite")


def decide(gate, amount, conversation=None, messages=MESSAGES):
    return gate.decide(messages, TOOLS, [call(amount)], conversation=conversation)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_decisions_and_reviews_survive_a_restart_and_the_first_review_stands(open_gate):
    with open_gate(policy()) as gate:
        first, second = decide(gate, BAD), decide(gate, BAD)
        gate.reviews.settle(first.id, "rejected")
    gate = open_gate(policy())
    assert gate.reviews.settle(first.id, "approved") == gate.wait(first, 0) == "rejected"
    assert [each["id"] for each in gate.reviews.waiting("held", 9)] == [second.id]


def test_the_sample_is_blind_to_the_decision_and_to_the_place_in_a_conversation(open_gate):
    gate = open_gate(policy(), sample=0.5, reviews=None, seed=0)
    amounts = [10, 20, 80, 90]
    for conversation in range(400):
        for amount in amounts:
            decide(gate, amount, conversation)
    sample = [row for row, _ in gate.reviews.sample()]
    assert len({row["item"] for row in sample}) == len(sample) == pytest.approx(375, abs=15)
    picks = Counter(row["calls"][0]["arguments"]["amount"] for row in sample)
    assert [picks[amount] for amount in amounts] == pytest.approx([len(sample) / 4] * 4, abs=25)


def test_an_unnamed_conversation_is_known_by_its_first_request(open_gate):
    gate = open_gate(sample=1)
    result = {"role": "tool", "tool_call_id": "call_1", "content": "paid"}
    decide(gate, GOOD)
    decide(gate, BAD, None, [*MESSAGES, {"role": "assistant", "tool_calls": [call(GOOD)]}, result])
    decide(gate, GOOD, None, [{"role": "user", "content": "Another."}])
    assert gate.reviews.count("sampled") == 2


def test_conversations_that_share_only_a_greeting_are_sampled_apart(open_gate):
    gate = open_gate(sample=1)
    for request in ("Pay Ann.", "Pay Bo.", "Pay Cy."):
        messages = [{"role": "user", "content": "Hi"}]
        for said in (request, "Yes, do."):
            messages += [{"role": "assistant", "content": "?"}, {"role": "user", "content": said}]
            decide(gate, GOOD, None, messages)
    assert gate.reviews.totals() == (6, 3)
    assert len({row["item"] for row, _ in gate.reviews.sample()}) == 3


def test_an_empty_sample_says_how_to_get_one(open_gate, tmp_path):
    gate = open_gate(policy())
    gate.reviews.settle(decide(gate, BAD).id, "rejected")
    with pytest.raises(calibrant.InputError, match=r"1 call in 1 conversation.*--sample"):
        gate.export_labels(tmp_path / "labels.jsonl")


def test_only_the_sample_is_exported_and_it_certifies_a_policy_for_the_gate(open_gate, tmp_path):
    gate, rng = open_gate(policy(), sample=0.5, reviews=None, seed=0), Random(0)
    for conversation in range(600):
        found = decide(gate, rng.randint(20, 100), conversation)
        gate.reviews.settle(found.id, "approved" if found.score > 0.4 else "rejected")
    labels = tmp_path / "labels.jsonl"
    assert gate.export_labels(labels).written == pytest.approx(300, abs=35)
    assert sum(row["score"] < 0.5 for row in lines(labels)) == pytest.approx(111, abs=25)
    assert labels.stat().st_mode & 0o777 == 0o600
    renewed = open_gate(calibrant.certify(labels).policy)
    assert (bool(decide(renewed, 60)), bool(decide(renewed, 25))) == (True, False)


def test_the_export_stops_at_a_gap_in_the_reviews(open_gate, tmp_path):
    gate, labels = open_gate(policy(), sample=1), tmp_path / "labels.jsonl"
    first, _, third = (decide(gate, amount, amount) for amount in (GOOD, 80, BAD))
    gate.reviews.settle(third.id, "rejected")
    with pytest.raises(calibrant.InputError, match="oldest sampled call"):
        gate.export_labels(labels)
    gate.reviews.settle(first.id, "approved")
    assert vars(gate.export_labels(labels)) == {"written": 1, "unreviewed": 1, "behind": 1}
    with pytest.raises(calibrant.InputError, match="never replaced"):
        gate.export_labels(tmp_path / "reviews.sqlite")


def test_text_is_kept_only_for_review_privately_and_for_the_retention(
    open_gate, tmp_path, monkeypatch
):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    (tmp_path / "reviews.sqlite").touch(0o644)
    gate = open_gate(policy(), retention=2)
    decide(gate, GOOD, None, [{"role": "system", "content": "accepted-secret"}, *MESSAGES])
    decide(gate, BAD, None, [{"role": "system", "content": "held-secret"}, *MESSAGES])
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    assert b"accepted-secret" not in stored()
    now = time.time()
    for days, is_kept in ((1.9, True), (2.1, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        open_gate(retention=2)
        assert (b"held-secret" in stored()) == is_kept


def test_a_second_gate_keeps_the_files_retention_unless_it_is_given_one(open_gate, monkeypatch):
    assert open_gate().reviews.retention == 30
    held, later = decide(open_gate(policy(), retention=365), BAD), time.time() + 40 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert open_gate().reviews.decision(held.id)
    assert not open_gate(retention=39.5).reviews.decision(held.id)


def test_the_command_exports_from_format_1(tmp_path):
    database, labels = shutil.copy(FIXTURE, tmp_path), tmp_path / "labels.jsonl"
    done = CliRunner().invoke(app, ["reviews", "export", "--reviews", database, "-o", str(labels)])
    assert done.exit_code == 0
    assert [(row["score"], row["correct"]) for row in lines(labels)] == [(0.9, True), (0.13, False)]
    with closing(Reviews(Path(database))) as reviews:
        assert [each["marked"] for each in reviews.waiting("held", 9)] == ["14"]


@pytest.mark.parametrize(
    ("change", "said"), [("user_version = 2", "newer"), ("application_id = 7", "not a Calibrant")]
)
def test_another_database_is_refused_and_left_alone(tmp_path, change, said):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA {change}")
    before = path.read_bytes()
    with pytest.raises(calibrant.InputError, match=said):
        Reviews(path)
    assert path.read_bytes() == before
