import polars as pl

import calibrant

HOSTILE = "<img src=x onerror=alert(1)>"


def test_every_figure_draws_and_names_stay_text(answers, open_report, tmp_path):
    data = answers(models=(HOSTILE, "constructor"), domains=("law", "__proto__"), items=1500)
    result = calibrant.metacognition(
        data.with_columns(temperature=(pl.col("item") % 3 + 1) / 2),
        signal="margin",
        by=["domain", "temperature"],
        median_split=True,
        resamples=200,
    )
    result.save_report(tmp_path / "page.html")
    tab = open_report((tmp_path / "page.html").read_text("utf-8"))
    assert tab.locator("figure svg").count() == 4
    assert HOSTILE in tab.inner_text("main")
    assert "Do not rank models by it" in tab.inner_text("main")
    names = [path.stem for path in result.save_figures(tmp_path, "svg")]
    assert names == ["accuracy-by-bin", "z-roc", "meta-i-by-1", "temperature-2"]
