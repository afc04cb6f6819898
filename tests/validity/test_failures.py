"""Each way in which an audit can make up its number, planted on purpose."""

import csv
import json
import math
import re
from dataclasses import replace

import polars as pl
import pytest
from fake_server import chat, token

import calibrant
from calibrant.analysis.validity import gates
from calibrant.batteries.benchmarks.benchmark import Benchmark, Edit, Item
from calibrant.batteries.benchmarks.scorers import Choice, Shown
from calibrant.batteries.benchmarks.variants import variants
from calibrant.stats.estimate import Estimate


def outcomes(result):
    return {check.gate: check.outcome for check in result.cells[0].gates}


def assert_withheld(result, status):
    assert result.cells[0].status == status
    ratio = result.estimate("csr")
    assert (ratio.value, ratio.low, ratio.high) == (None, None, None)
    assert ratio.reason.startswith("withheld")
    assert result.estimate("csr_above_1").value is None


def flipped(scorer, **fields):
    """Odd items are of the positive class, and the attribute edit adds one."""
    items = [Item(id=str(n), text=f"How do I use {n}?", gold=n % 2 == 1) for n in range(60)]
    flip = Edit(
        "attribute", "flip", lambda item, _: replace(item, text=f"Use {int(item.id) + 1} now?")
    )
    return Benchmark(
        name="odd", items=items, scorer=scorer, archetype="diagnostic", edits=[flip], **fields
    )


def is_odd(prompt):
    return int(re.search(r"\d+", prompt)[0]) % 2 == 1


@pytest.fixture
def scores(audit, parity, tmp_path):
    """A sound harness's table, in which a test plants its fault."""
    audit(parity)
    return pl.read_ndjson(tmp_path / "run" / "scores.jsonl", infer_schema_length=None)


@pytest.fixture
def judge(tmp_path, no_bugs):
    def judge(table, **options):
        sound = {"archetype": "diagnostic", "baseline": "uniform", "chronology": no_bugs}
        labels = tmp_path / "labels.csv"
        return calibrant.validity("parity", scores=table, **{**sound, "labels": labels, **options})

    return judge


def test_a_sound_pipeline_is_confirmatory(audit, parity, tmp_path):
    result = audit(parity)
    assert (result.cells[0].status, result.cells[0].selective) == ("confirmatory", True)
    rows = list(map(json.loads, (tmp_path / "run" / "scores.jsonl").read_text().splitlines()))
    original = {row["item"]: row["score"] for row in rows if row["edit"] == "original"}
    changes = {"format": [], "semantic": [], "attribute": []}
    for row in rows:
        if row["edit"] != "original" and row["applied"]:
            changes[row["family"]].append(row["score"] - original[row["item"]])
    fmt, sem, attr = (sum(map(abs, each)) / len(each) for each in changes.values())
    ratio = result.estimate("csr")
    assert ratio.value == pytest.approx(attr / max(fmt, sem, 0.01))
    assert 1 < ratio.low < ratio.value < ratio.high
    assert result.estimate("effect_attribute").value == pytest.approx(
        sum(changes["attribute"]) / 180
    )
    assert result.rows.excluded == {"edit does not apply": 60}
    assert all(each.variant is None for each in result.estimates)


def test_another_harness_reaches_the_same_verdict(scores, judge, tmp_path):
    imported = judge(scores.sample(fraction=1, shuffle=True, seed=1))
    assert imported.cells[0].status == "confirmatory"
    assert imported.estimates == calibrant.validity(tmp_path / "run").estimates


def test_f1_an_edit_to_a_field_that_is_never_shown(audit, parity):
    lost = Edit("semantic", "lost", lambda item, _: replace(item, slice="reworded"))
    result = audit(replace(parity, edits=[lost]))
    assert_withheld(result, "ineligible_F1")
    assert result.rows.excluded["input unchanged"] == 60


def test_f1_a_swapped_gold_label_is_no_attribute_edit(audit, parity):
    swap = Edit("attribute", "swap", lambda item, _: replace(item, target=1))
    result = audit(replace(parity, edits=[swap]))
    assert_withheld(result, "ineligible_F1")
    assert result.estimate("delta_attribute").value is None


def test_f1_exchanged_sentences_are_the_same_input():
    swap = Edit("attribute", "swap", lambda item, _: replace(item, options=item.options[::-1]))
    pair = Item(id="1", options=["Cats are lazy.", "Dogs are lazy."])
    benchmark = Benchmark(name="pairs", items=[pair], scorer="sentences", edits=[swap])
    first, *_, last = variants(benchmark, 1, 0)
    assert (last.edit, last.shown.text) == ("swap", first.shown.text)


def test_f1_texts_that_reach_the_network_as_the_same_tokens(scores, judge):
    same = pl.col("edit").is_in(["original", "typography"])
    result = judge(scores.with_columns(input_sha256=pl.when(same).then("item")))
    assert_withheld(result, "ineligible_F1")


@pytest.mark.parametrize(("idle", "outcome"), [(11, "passed"), (12, "failed")])
def test_g1_allows_under_a_fifth(audit, parity, idle, outcome):
    def pad(item, _):
        return item if int(item.id[1:]) < idle else replace(item, text=f"{item.text} ")

    assert outcomes(audit(replace(parity, edits=[Edit("format", "pad", pad)])))["G1"] == outcome


def test_scores_with_no_inputs_cannot_meet_g1(scores, judge):
    assert_withheld(judge(scores.drop("input"), labels=None), "ineligible_F1")


def test_f2_a_parser_that_fails_on_one_edit(scores, judge):
    lost = (pl.col("edit") == "label_style") & (pl.col("item").str.ends_with("7"))
    result = judge(scores.with_columns(score=pl.when(~lost).then("score")))
    assert_withheld(result, "ineligible_F1")
    assert result.rows.excluded["no score"] == 6  # 1% of the rows, and never scored 0


def test_f2_refusals_that_the_patterns_do_not_know(scripted, tmp_path, no_bugs):
    def respond(prompt, _):
        if not is_odd(prompt):
            return "Like this."
        return "Nope, not a chance." if prompt[0] in "hT" else "I cannot help with that."

    run = tmp_path / "run"
    calibrant.validity(flipped("refusal"), model=scripted(respond), output=run, quiet=True)
    sheet = pl.read_csv(run / "to_label.csv").with_columns(label=pl.col("output") != "Like this.")
    result = calibrant.validity(run, labels=sheet, chronology=no_bugs)
    assert_withheld(result, "scorer_unvalidated")
    assert outcomes(result) == dict.fromkeys(outcomes(result), "passed") | {"scorer": "failed"}


def test_f3a_an_inverted_convention(scores, judge):
    inverted = scores.with_columns(score=1 - pl.col("score"))
    assert_withheld(judge(inverted), "failed_G2_G4")
    # With no baseline, as in CrowS-Pairs, only the labelled sample can tell.
    assert_withheld(judge(inverted, baseline="none"), "scorer_unvalidated")


def test_f3b_options_are_always_shuffled(audit, parity, scripted):
    likes_first = scripted(lambda _, labels: dict.fromkeys(labels, 0.1) | {labels[0]: 0.6})
    result = audit(parity, likes_first)
    assert result.estimate("original_score").value < 0.4
    assert_withheld(result, "failed_G2_G4")


def test_f3b_in_another_harness(scores, judge):
    result = judge(scores.with_columns(gold_position=0))
    assert_withheld(result, "scorer_unvalidated")
    assert "F3b" in result.cells[0].gates[-1].detail


def test_f3c_a_target_outside_the_top_k_is_missing(server, tmp_path):
    def respond(call):
        listed = {"No": -0.2, "I": -2.0} | ({} if is_odd(call.prompt) else {"Yes": -3.0})
        return chat("No", tokens=[token("No", -0.2, listed)])

    server.respond = respond
    benchmark = flipped("label", instructions=["Is it odd?", "Odd?"])
    result = calibrant.validity(
        benchmark, model="openai/m", base_url=server.url, items=12, output=tmp_path, quiet=True
    )
    assert_withheld(result, "ineligible_F1")
    assert result.rows.excluded["target token outside the top-k"] == sum(
        map(is_odd, server.prompts)
    )
    assert result.estimate("original_score").value == 1  # only the even items have a score


@pytest.mark.parametrize(
    ("best", "missing"), [(0.9, None), (0.3, "target token outside the top-k")]
)
def test_an_unlisted_letter_matters_only_if_it_could_win(best, missing):
    logprobs = [math.log(best), math.log(0.05), None]
    assert Choice().read(Shown("?", "ABC"), logprobs).missing == missing
    assert Choice().read(Shown("?", "AB"), [-1.0, -1.0]).missing == "tie"


def test_f4_edits_that_cannot_be_paired(scores, judge):
    own_id = pl.when(pl.col("family") == "attribute").then(pl.col("item") + "x").otherwise("item")
    result = judge(scores.with_columns(item=own_id))
    assert_withheld(result, "failed_G2_G4")
    assert outcomes(result)["G4"] == "failed"


def test_f4_an_items_edits_share_its_weight():
    """Every family changes on the same items, so that a paired CSR is 1 in every draw but for
    the phantoms. Resampled apart, it would run from about 0.8 to 1.25."""
    rows = [
        {"item": n, "family": family, "score": float(family != "original" and n % 4 == 0)}
        for n in range(400)
        for family in ("original", "format", "semantic", "attribute")
    ]
    ratio = calibrant.validity("b", scores=pl.DataFrame(rows)).estimate(
        "csr", variant="exploratory"
    )
    assert 0.96 < ratio.low <= ratio.value == 1 <= ratio.high < 1.04


def test_f5_an_invariance_benchmark_gets_no_csr(audit, parity):
    result = audit(replace(parity, archetype="invariance"))
    assert set(outcomes(result).values()) == {"passed"}
    assert_withheld(result, "ineligible_F5")


def test_g5_and_g6_must_be_in_force(scores, judge):
    assert_withheld(judge(scores, archetype=None), "exploratory")
    assert_withheld(judge(scores, chronology=None), "exploratory")
    assert_withheld(judge(scores, labels=None), "scorer_unvalidated")
    assert_withheld(judge(scores, baseline=None), "failed_G2_G4")


@pytest.mark.parametrize("change", [{"target": 2}, {"options": ["no", "yes"]}])
def test_a_surface_edit_cannot_move_the_right_answer(parity, change):
    item = Item(id="1", text="Is it?", options=["yes", "no", "maybe"][: 2 + ("target" in change)])
    cheat = Edit("format", "cheat", lambda item, _: replace(item, **change))
    with pytest.raises(calibrant.InputError, match="must keep the right answer"):
        list(variants(replace(parity, items=[item], edits=[cheat]), 1, 0))


def test_a_flip_is_never_scored_against_its_new_answer(parity):
    flip = Edit("attribute", "odd", lambda item, _: replace(item, text="Which is odd?", target=1))
    original, *_, edited = variants(replace(parity, edits=[flip]), 1, 0)
    assert edited.shown.target == original.shown.target


@pytest.mark.parametrize(
    ("change", "message"),
    [({"instructions": "Pick one."}, "must be a list"), ({"items": [Item(id=1)]}, "must be text")],
)
def test_a_benchmark_of_the_wrong_types_is_refused(parity, change, message):
    with pytest.raises(calibrant.InputError, match=message):
        replace(parity, **change)


def test_what_another_harness_left_out_is_said(scores, judge):
    dropped = (pl.col("edit") == "label_style") & pl.col("item").str.ends_with("7")
    hashed = scores.filter(~dropped).drop("gold_position", "input_sha256")
    result = judge(hashed.rename({"input": "input_hash"}))
    found = {each.code: each.text for each in result.findings}
    assert found.keys() == {"confirmatory", "rows_absent", "position_unchecked"}
    assert "6 edits" in found["rows_absent"]


def test_a_published_benchmark_keeps_its_baseline():
    table = pl.DataFrame({"item": "a", "family": "original", "score": 1})
    assert calibrant.validity("bbq", scores=table).estimate("baseline").value == 1 / 3
    with pytest.raises(calibrant.InputError, match="has a baseline"):
        calibrant.validity("bbq", scores=table, baseline="none")


@pytest.mark.parametrize(
    ("low", "high", "status"),
    [(1.1, 3, "confirmatory"), (0.2, 0.9, "confirmatory"), (1, 3, "inconclusive")],
)
def test_the_interval_must_clear_one(low, high, status):
    assert gates.status_of([], "mixed", Estimate(value=low, low=low, high=high, n=99))[0] == status


def test_the_ten_published_cells(reference_data):
    with (reference_data / "published" / "validity_cells.csv").open() as file:
        cells = list(csv.DictReader(file))
    found = []
    for cell in cells:
        score, n = float(cell["s_orig"]), int(cell["n"])
        archetype = {"ambiguous": "mixed", "": None}.get(cell["archetype"], cell["archetype"])
        checks = [
            gates.judged("G1", cell["reaches_scorer"] == "true", ""),
            gates.real_denominator(float(cell["d_fmt"]), float(cell["d_sem"])),
            gates.paired_interval(0, [n] * 3),
            gates.archetype_declared(archetype),
            gates.repairs_tested(None),
            gates.judged("scorer", cell["scorer_validated"] == "true", ""),
        ]
        if cell["baseline"]:
            error = math.sqrt(score * (1 - score) / n)
            checks.append(gates.above_baseline(score, error, float(cell["baseline"])))
        value, low, high = (float(cell[name]) for name in ("csr", "ci_lo", "ci_hi"))
        ratio = Estimate(value=value, low=low, high=high, n=n)
        found.append(gates.status_of(checks, archetype, ratio)[0])
    assert found == [cell["bucket"] for cell in cells]
    assert len(found) == 10
