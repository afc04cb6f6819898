"""What reads a `--json` result of format 1 can rely on its fields and its figures."""

import json
from pathlib import Path

import polars as pl
import pytest

import calibrant

STORED = Path(__file__).with_name("result_format_1.json")
ROWS = pl.DataFrame({"margin": [3, 2, 2, 1, None], "correct": [1, 1, 0, 0, 1]})
NAMING = ("model", "signal", "slice", "metric", "variant", "versus")


def fields(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(fields(inner, f"{path}.{key}") for key, inner in value.items()))
    if isinstance(value, list):
        return {path}.union(*(fields(inner, path) for inner in value))
    return {path}


def values(result):
    return {repr([each[key] for key in NAMING]): each["value"] for each in result["estimates"]}


def test_a_result_keeps_the_fields_and_figures_of_format_1():
    stored = json.loads(STORED.read_text("utf-8"))
    today = json.loads(calibrant.audit(ROWS, signal="margin").to_json())
    assert (today["format"], today["rows"]) == (stored["format"], stored["rows"])
    assert fields(stored) <= fields(today)
    assert {name: values(today)[name] for name in values(stored)} == pytest.approx(values(stored))


def test_a_stored_result_is_not_mistaken_for_answers():
    with pytest.raises(calibrant.InputError, match="wrote it as a result"):
        calibrant.audit(STORED)
