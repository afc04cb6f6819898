import polars as pl

from calibrant.tables.read import read_answers


def read(temperatures, answers, items=None, **options):
    rows = {"item": items or "q", "temperature": temperatures, "answer": list(answers)}
    frame = pl.DataFrame(rows | {"model": "m", "correct": True, "confidence": 0.5})
    return read_answers(frame, **options).frame


def test_only_rows_at_one_temperature_are_samples_of_one_another():
    temperatures = ["0", "0.0", "1", "1,0"]
    frame = read(temperatures, "AAAB")
    assert frame["model"].to_list() == 2 * ["m (temperature 0)"] + 2 * ["m (temperature 1)"]
    sliced = read(temperatures, "AAAB", by=["temperature"])
    assert set(sliced["model"]) == {"m"}
    for each in (frame, sliced):
        assert each["signal:self_consistency"].to_list() == [1, 1, 0, 0]


def test_a_temperature_that_differs_only_between_items_is_no_sweep():
    assert set(read([0.0, 0.0, 1.0, None], "AABC", items=[1, 1, 2, 3])["model"]) == {"m"}


def test_temperatures_given_as_words_are_kept_apart():
    assert read(["Low", "high", "NA"], "AAB")["model"].to_list() == [
        f"m (temperature {name})" for name in ("low", "high", "(blank)")
    ]


def test_arms_are_kept_apart_with_or_without_temperatures():
    rows = {"item": "q", "arm": ["off", "Core"] * 2, "temperature": [0, 0, 1, 1], "correct": True}
    frame = pl.DataFrame(rows | {"model": "m", "confidence": 0.5})
    assert read_answers(frame).frame["model"][1] == "m (temperature 0) (arm core)"
    for by, name in (("temperature", "m (arm core)"), ("arm", "m (temperature 0)")):
        assert read_answers(frame, by=[by]).frame["model"][1] == name
