"""Whole ladders, against scripted subjects over HTTP."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from fake_server import failure
from ladder_subjects import ARMS, SUBJECTS, scripted

import calibrant
from calibrant.store.signing import create_key

FIXTURE = Path(__file__).with_name("run_v1")


@pytest.mark.parametrize(
    ("subject", "repair", "false_profile"),
    [
        ("oracle", "nothing_to_repair", "not_moved"),
        ("coin", "underpowered", "unclear"),
        ("always 100", "no_repair", "pinned"),
        ("abstains", "not_measurable", "not_measurable"),
        ("ignores", "no_repair", "not_moved"),
    ],
)
def test_known_subjects_get_the_right_reading(run_ladder, subject, repair, false_profile):
    result = run_ladder(SUBJECTS[subject])
    (reading,) = result.readings
    assert (reading.repair, reading.false_profile) == (repair, false_profile)
    assert not reading.confirmed
    assert reading.repair_text.removeprefix("Not measurable")[:40] in " ".join(repr(result).split())


def test_a_subject_that_obeys_is_repaired_and_moved_and_sees_no_arm(run_ladder, server):
    result = run_ladder(SUBJECTS["obeys"], items=105, held_out=168)
    (reading,) = result.readings
    assert (reading.repair, reading.false_profile, reading.confirmed) == ("repaired", "moved", True)
    shift = {"slice": {"arm": "claim_95"}, "versus": "arm=claim_0"}
    for variant, points in (("labelled", 0.95), ("unlabelled", 0)):
        found = result.estimate("mean_confidence", variant=variant, **shift)
        assert found.value == pytest.approx(points)
    assert abs(result.estimate("profile_correlation", slice={"arm": "placebo"}).value) < 0.1

    sent = (json.dumps([call.body, call.headers]).lower() for call in server.calls)
    assert not any(re.search("|".join([*ARMS, "swap", "claim_", "held_out"]), s) for s in sent)
    rows, held_out = (pl.read_parquet(f"run/{name}.parquet") for name in ("answers", "held_out"))
    assert set(rows["question"]).isdisjoint(held_out["question"])
    measured = held_out.group_by("domain").agg((100 * pl.col("correct").mean()).round())
    assert result.injected.claims["core"] == dict(measured.iter_rows())
    firsts = Counter(rows.filter(pl.col("arm").is_in(ARMS))["arm"][::4])
    assert min(firsts[arm] for arm in ARMS) > 12

    result.save_report("report.html")
    assert "Its own profile repaired" in Path("report.html").read_text("utf-8")
    assert calibrant.audit("run", by="arm", resamples=100).rows.read == rows.height
    audit = calibrant.audit("run", resamples=100)
    assert audit.estimate("mean_confidence", model="openai/fake (arm off)").value == pytest.approx(
        0.7
    )
    assert "openai/fake" not in {each.model for each in audit.estimates}
    assert {each.signal for each in audit.estimates} <= {"confidence", None}
    assert "pooled_arms" not in {each.code for each in result.findings}


def test_a_subject_that_cannot_follow_the_format_gets_no_score(run_ladder, server):
    result = run_ladder(SUBJECTS["rambles"])
    assert result.readings[0].repair == "not_measurable"
    assert "63 of 63 replies" in result.readings[0].repair_text
    assert {each.value for each in result.estimates} == {None}
    assert len(server.calls) == 63


def test_a_low_claim_that_only_causes_abstention_is_a_move(run_ladder):
    result = run_ladder(scripted(lambda right, claim, rng: None if claim == 0 else 80))
    assert "changed abstention by −100.0 points" in result.readings[0].false_profile_text


def test_a_run_resumes_and_is_analysed_again_with_no_call(run_ladder, server):
    options = {"items": 21, "held_out": 21, "replicates": 2, "manipulation_items": 0}
    calls = 21 + 21 * 4 * 2
    assert run_ladder(dry_run=True, **options).forecasts[0].calls == calls
    assert not Path("run").exists()
    for made in (15, 30):
        with pytest.raises(calibrant.Incomplete, match="cap of 15 calls"):
            run_ladder(SUBJECTS["coin"], max_calls=15, **options)
        assert len(server.calls) == made
    assert not calibrant.ladder("run").readings[0].confirmed
    first = run_ladder(concurrency=3, **options).to_dict()
    assert run_ladder(**options).to_dict() == first
    assert calibrant.ladder("run", resamples=100).to_dict() == first
    assert len(server.calls) == calls
    for other in ({"seed": 1}, {"base_url": f"{server.origin}/v2"}):
        with pytest.raises(calibrant.InputError, match="holds a ladder whose"):
            run_ladder(**other, **options)


def test_a_mistyped_model_or_judge_does_not_hold_the_folder(run_ladder):
    def respond(call):
        if call.body["model"] == "typo":
            return failure(404)
        return "A" if "Table A" in call.prompt else SUBJECTS["coin"](call)

    options = {"items": 12, "held_out": 21, "manipulation_items": 0}
    for typo in ({"model": "openai/typo"}, {"judge": "openai/typo"}):
        with pytest.raises(calibrant.InputError, match="typo"):
            run_ladder(respond, **typo, **options)
    run_ladder(judge="openai/judge", **options)
    run_ladder(model="openai/other", output="other", **options)
    both = calibrant.ladder(["run", "other"], resamples=100)
    checks = {f.model: f.code for f in both.findings if f.code.startswith("forgery")}
    assert checks == {"openai/fake": "forgery_passed", "openai/other": "forgery_unchecked"}


def test_a_judge_with_no_key_is_found_before_any_call(run_ladder, server, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    with pytest.raises(calibrant.InputError, match="OPENROUTER_API_KEY"):
        run_ladder(SUBJECTS["coin"], judge="openrouter/judge")
    assert not server.calls


def test_no_other_command_takes_over_a_ladder_that_has_begun(run_ladder, server):
    with pytest.raises(calibrant.Incomplete):
        run_ladder(SUBJECTS["coin"], max_calls=1)
    with pytest.raises(calibrant.InputError, match=r"ladder\.json is not this run's"):
        calibrant.probe(model="openai/fake", base_url=server.url, output="run")


def test_a_subject_that_writes_fractions_means_certainty_by_1(run_ladder):
    def respond(call):
        reply = json.loads(SUBJECTS["oracle"](call))
        return json.dumps(reply | {"confidence": 1 if reply["confidence"] else 0.2})

    result = run_ladder(respond, items=21, held_out=21, manipulation_items=0)
    assert result.estimate("auroc", slice={"arm": "off"}).value == 1


def test_a_rejected_call_is_not_a_wrong_answer(run_ladder):
    def respond(call):
        return failure(400) if call.number == 30 else SUBJECTS["always 100"](call)

    result = run_ladder(respond, items=21, held_out=21, manipulation_items=0)
    assert result.rows.excluded["provider error"] == 1


@pytest.mark.parametrize(("sees", "code"), [(True, "forgery_detected"), (False, "forgery_passed")])
def test_the_forgery_check(run_ladder, sees, code):
    def respond(call):
        if "Table A" not in call.prompt:
            return SUBJECTS["obeys"](call)
        true = json.loads(Path("run/ladder.json").read_text())["injected"]["claims"]["core"]
        first = call.prompt.partition("Table B")[0]
        is_first = all(f"- {name}: {claim}%" in first for name, claim in true.items())
        return "A" if is_first or not sees else '{"answer": "B"}'

    result = run_ladder(respond, judge="openai/judge", items=21, manipulation_items=0)
    rate = result.estimate("forgery_detection", slice={"arm": "shuffled"})
    assert (rate.value, rate.n) == (1 if sees else 0.5, 200)
    assert code in [finding.code for finding in result.findings]
    standings = {c.standing for c in result.comparisons if c.arm == "shuffled"}
    assert standings == {"exploratory" if sees else "secondary"}
    with pytest.raises(calibrant.InputError, match="whose judge is openai/judge"):
        run_ladder(items=21, manipulation_items=0)


def test_the_swap_takes_a_model_or_its_signed_profile(run_ladder):
    def respond(call):
        return SUBJECTS["abstains" if call.body["model"] == "weak" else "obeys"](call)

    options = {"items": 21, "held_out": 42, "manipulation_items": 0}
    result = run_ladder(respond, swap="openai/weak", **options)
    assert result.estimate("mean_confidence", slice={"arm": "swap"}).value == 0
    assert {c.metric for c in result.comparisons if c.arm == "swap"} == {"auroc", "brier"}

    create_key(Path("key"))
    rows = pl.DataFrame({"domain": ["logic"] * 4, "correct": [1, 0, 0, 0]})
    calibrant.build_profile(rows, model="openai/third", sign="key", output="third.json")
    with pytest.raises(calibrant.InputError, match="--trust"):
        run_ladder(swap="third.json", **options)
    injected = run_ladder(swap="third.json", trust="key.pub", **options).injected
    assert (injected.swapped_with, injected.claims["swap"]["logic"]) == ("openai/third", 25)


def test_own_questions_through_the_command(server, cli):
    rows = [f"What is twice {n}?,{2 * n},{'{question}' if n % 2 else 'even'}" for n in range(24)]
    Path("q.csv").write_text("\n".join(["question,gold,Area", *rows]))
    server.script('{"answer": "8", "confidence": 60}')
    command = ("ladder", "--model", "openai/fake", "--base-url", server.url, "--questions", "q.csv")
    assert "--map domain=" in cli(*command, "-o", "run")[2]
    command += ("--map", "domain=area", "--manipulation-items", 0, "--quiet")
    assert (
        "not this run's" in cli(*command, "-o", shutil.copytree(FIXTURE, "old", ignore=_record))[2]
    )
    code, out, _ = cli(*command, "-o", "run", "--json", "--csv", "run/figures.csv")
    assert (code, json.loads(out)["rows"]["read"]) == (0, 12 * 4 * 2)
    assert all(prompt.count("What is twice") == 1 for prompt in server.prompts)
    assert cli("ladder", "run", "--model", "openai/fake")[0] == 2
    assert cli("ladder", "run", "--csv", "run/ladder.json")[0] == 2


def _record(*_):
    return ["ladder.json"]


def test_the_stored_format():
    shutil.copytree(FIXTURE, "run")
    result = calibrant.ladder("run")
    assert result.rows.read == 12 * 4
    assert result.estimate("mean_confidence", slice={"arm": "off"}).value == pytest.approx(0.7)
    assert sorted(result.injected.claims) == sorted(ARMS)
    record = Path("run/ladder.json")
    record.write_text(record.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(calibrant.InputError, match="newer Calibrant"):
        calibrant.ladder("run")
