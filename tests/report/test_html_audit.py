import hashlib

import polars as pl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import calibrant
from calibrant.report.html.audit import audit_page
from calibrant.report.html.page import notebook_html, render

AWKWARD = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "a.b[0] 'c' \"d\" \\",
    "'+alert(1)+' {{7*7}} &amp;",
    "constructor",
    "__proto__",
]


def report(data, **options):
    return render(audit_page(calibrant.audit(data, resamples=200, **options)))


def drawn(tab):
    return tab.locator("figure:has(.plot svg)").evaluate_all("found => found.map(f => f.id)")


def readout(tab):
    return [" ".join(text.split()) for text in tab.locator(".readout dd").all_inner_texts()]


def test_many_models_lead_with_a_table_and_draw_every_figure(open_report, answers):
    frame = answers()
    result = calibrant.audit(frame, by=["domain"], resamples=200)
    tab = open_report(render(audit_page(result)))

    for verdict in result.verdicts:
        own = frame.filter(model=verdict.model)
        row = tab.locator("#headline tbody tr", has_text=verdict.model).inner_text()
        assert f"{own['correct'].mean():.1%}" in row
        assert f"{roc_auc_score(own['correct'], own['confidence']):.3f}" in row
        assert verdict.summary in row
    assert drawn(tab) == [
        "confidence-accuracy",
        "reliability",
        "auroc",
        "threshold",
        "risk-coverage",
        "auroc-by-1",
        "overconfidence-by-1",
        "accuracy-by-1",
    ]
    law = frame.filter(model="small", domain="law")
    tiles = tab.locator("#auroc-by-1 .mark-text.role-mark text").all_text_contents()
    assert f"{roc_auc_score(law['correct'], law['confidence']):.2f}" in tiles


def test_one_model_leads_with_its_verdict_and_records_its_input(open_report, answers, tmp_path):
    path = tmp_path / "solo.csv"
    answers(["solo"]).rename({"correct": "is_correct"}).write_csv(path)
    result = calibrant.audit(path, seed=41, resamples=200)
    tab = open_report(render(audit_page(result)))

    (sentence,) = (f.text for f in result.findings if f.code == result.verdicts[0].code)
    expect(tab.locator(".lead")).to_have_text(sentence)
    methods = tab.locator("section").last.inner_text()
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    for fact in (checksum, "seed 41", "200 resamples", result.version, "is_correct"):
        assert fact in methods


def test_the_slider_shows_what_each_threshold_keeps(open_report, answers):
    frame = answers()
    result = calibrant.audit(frame, resamples=200)
    tab = open_report(render(audit_page(result)))

    for verdict in reversed(result.verdicts):
        assert verdict.code == "gate"
        tab.select_option("#threshold select", label=verdict.model)
        assert float(readout(tab)[0]) == verdict.threshold
        own = frame.filter(model=verdict.model)
        for stop, threshold in enumerate([0.99, 0.9, 0.7, 0.5]):
            tab.locator("#threshold input").fill(str(stop))
            kept = own.filter(pl.col("confidence") >= threshold)
            wrong = len(kept) - kept["correct"].sum()
            low, high = proportion_confint(wrong, len(kept), method="wilson")
            *numbers, guarantee = readout(tab)
            assert numbers == [
                str(threshold),
                f"{len(kept) / len(own):.1%} {len(kept)} answers",
                f"{wrong / len(kept):.1%} {low:.1%} to {high:.1%}",
            ]
            assert guarantee.startswith("Certified" if threshold == verdict.threshold else "None")


def test_the_ring_follows_the_slider(open_report, answers):
    tab = open_report(report(answers(["solo"])))
    ring = tab.locator("#threshold .mark-symbol path[stroke-width='3']")

    def after(key):
        before = ring.get_attribute("transform")
        tab.locator("#threshold input").press(key)
        expect(ring).not_to_have_attribute("transform", before)
        return ring.bounding_box()

    lenient, strict = after("End"), after("Home")
    assert lenient["x"] > strict["x"]
    assert lenient["y"] < strict["y"]


def test_users_text_stays_text(open_report, answers, tmp_path):
    column, signal = AWKWARD[2] + AWKWARD[0], AWKWARD[3]
    path = tmp_path / "<img src=x onerror=alert(1)>.csv"
    answers(AWKWARD, AWKWARD, items=240).rename({"domain": column, "margin": signal}).write_csv(
        path
    )
    result = calibrant.audit(path, by=[column], signal=["confidence", signal], resamples=100)
    page = audit_page(result)
    tab = open_report(render(page))

    assert drawn(tab) == [figure.name for figure in page.figures()]
    assert path.name in tab.title()
    for figure in ("auroc", "auroc-by-1-signal-1"):
        assert set(AWKWARD) <= set(tab.locator(f"#{figure} svg text").all_text_contents())
    tiles = tab.locator("#auroc-by-1-signal-1 .mark-text.role-mark text")
    assert tiles.count() == len(AWKWARD) ** 2
    tiles.first.hover()
    expect(tab.locator("#vg-tooltip-element")).to_contain_text(AWKWARD[0])
    assert tab.locator("img").count() == 0

    fragment = open_report(f"<meta charset=utf-8>{notebook_html(page)}")
    assert fragment.locator("img, script, style").count() == 0
    assert all(name in fragment.inner_text("table >> nth=1") for name in AWKWARD)


def test_a_signal_that_is_no_probability_gets_no_calibration_figures(open_report, answers):
    tab = open_report(report(answers().drop("confidence"), signal=["margin"]))
    assert drawn(tab) == ["auroc", "threshold", "risk-coverage"]
    assert "Overconfidence" not in tab.locator("#headline thead").inner_text()


def test_an_undefined_figure_gives_its_reason_and_the_rest_goes_on(open_report, answers):
    frame = answers().with_columns(correct=pl.col("correct") | (pl.col("model") == "large"))
    result = calibrant.audit(frame, by=["domain"], resamples=200)
    tab = open_report(render(audit_page(result)))

    reason = next(m.reason for m in result.estimates if (m.model, m.metric) == ("large", "auroc"))
    expect(tab.locator("#headline tbody tr", has_text="large")).to_contain_text(reason)
    expect(tab.locator("#auroc svg")).to_contain_text("undefined")


@pytest.mark.parametrize("column", ["confidence", "correct"])
def test_a_model_with_no_signal_or_no_labels_is_still_listed(open_report, answers, column):
    frame = answers().with_columns(pl.when(pl.col("model") == "small").then(pl.col(column)))
    tab = open_report(report(frame, by=["domain"]))
    expect(tab.locator("#headline tbody tr", has_text="large")).to_contain_text("cannot tell")
    excluded = tab.locator("section", has=tab.get_by_role("heading", name="Excluded rows"))
    expect(excluded).to_contain_text("Of 1,200 rows read, 600 went into the figures")


def test_a_large_audit_says_what_it_leaves_out(answers):
    frame = answers([f"m{at}" for at in range(50)], [f"d{at}" for at in range(25)], items=50)
    page = audit_page(calibrant.audit(frame, by=["domain"], resamples=100))
    figures = {figure.name: figure for figure in page.figures()}

    assert "48 of 50 models" in figures["auroc"].note
    assert "24 of 25 slices" in figures["accuracy-by-1"].note
    assert len(figures["accuracy-by-1"].spec["data"]["values"]) == 48 * 24
    assert len(page.headline[-1].rows) == 50


def test_nothing_spills_off_a_phone(open_report, answers):
    frame = answers(["provider/" + "long-name-" * 12, "short"])
    tab = open_report(report(frame, by=["domain"]), width=360)
    tab.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
