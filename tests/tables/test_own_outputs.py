"""Reading an input a second time: from a pipe, or as a copy that Calibrant saved beside it."""

import os
import shutil
import threading
from pathlib import Path

import polars as pl
import pytest

import calibrant
from calibrant.tables.read import read_answers

ANSWERS = "model,item,answer,gold,confidence\nm,1,Oslo,Oslo,90\nm,2,Rome,Bern,60\n"


def test_a_named_pipe_is_read_once_for_each_call(tmp_path):
    pipe, graded = tmp_path / "pipe", tmp_path / "graded.csv"
    os.mkfifo(pipe)
    for text, right in ((ANSWERS, 1), (ANSWERS.replace("Rome", "Bern"), 2)):
        threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
        calibrant.grade(pipe, resamples=100).save(graded)
        assert pl.read_csv(graded)["correct"].sum() == right


def test_a_folder_gives_the_same_rows_with_results_saved_in_it(save, tmp_path):
    grading = calibrant.grade(save(ANSWERS), resamples=100)
    grading.save(tmp_path / "graded.csv")
    grading.save(tmp_path / "graded.jsonl")
    grading.save_spot_check(tmp_path / "sheet.csv")
    grading.save_csv(tmp_path / "estimates.csv")
    save(grading.to_json(), "result.json")
    save("", "redirected.json")
    save('{"seeds": [1, 2], "sizes": [3]}', "settings.json")
    assert read_answers(tmp_path).frame["correct"].to_list() == [True, False]


def test_a_users_own_answers_parquet_hides_no_other_file(save, tmp_path):
    pl.read_csv(save(ANSWERS, "other/first.csv")).write_parquet(tmp_path / "answers.parquet")
    assert read_answers(tmp_path).frame.height == 4


def test_a_validity_run_says_what_reads_it_and_is_passed_over_among_others(save, tmp_path, refusal):
    run = shutil.copytree(Path(__file__).parents[1] / "validity/run_format_1", tmp_path / "run")
    assert f"`calibrant validity {run}` reads it" in refusal(run)
    save(ANSWERS)
    assert read_answers(tmp_path).frame.height == 2


@pytest.mark.parametrize("name", ["a.csv", "z.csv"])
def test_a_graded_copy_does_not_displace_a_files_own_labels(save, tmp_path, name):
    source = save("answer,gold,correct,confidence\nNYC,New York,yes,90\n", name)
    calibrant.grade(source, resamples=100).save(tmp_path / "graded.csv")
    assert [each.path for each in read_answers(tmp_path).sources] == [source]
