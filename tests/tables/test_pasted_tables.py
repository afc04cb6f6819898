"""Tables as a chat or a spreadsheet in another language leaves them."""

import pytest

from calibrant import grade
from calibrant.tables.read import read_answers


def test_gold_numbers_with_decimal_commas(save):
    rows = ["0.5;0,5", "0,5;0,5", "1/2;0,5", "1234.5;1.234,5", "5;0,5", "0;0,5", "2,5;2"]
    path = save("answer;gold;confidence\n" + "".join(f"{row};0,9\n" for row in rows))
    expected = [True] * 4 + [False] * 3
    assert read_answers(path).frame["correct"].to_list() == expected
    assert grade(path, resamples=100).grades["correct"].to_list() == expected


def test_commas_for_thousands_stay_so(save):
    path = save('answer,gold\n1500,"1,500"\n1.5,"1,500"\n')
    assert read_answers(path).frame["correct"].to_list() == [True, False]


@pytest.mark.parametrize(
    "table",
    [
        "confidence,correct\n0.9,1\n0.2,0",
        "| confidence | correct |\n|:--|--:|\n| 0.9 | 1 |\n| 0.2 | 0 |",
        '{"confidence": 0.9, "correct": 1}\n{"confidence": 0.2, "correct": 0}',
    ],
)
@pytest.mark.parametrize("fenced", ["```csv\n{}\n```\n", "\ufeff\r\n~~~\r\n{}\r\n~~~"])
def test_a_table_in_a_markdown_fence_is_read(save, table, fenced):
    frame = read_answers(save(fenced.format(table))).frame
    assert frame["signal:confidence", "correct"].rows() == [(0.9, True), (0.2, False)]


def test_rows_in_a_fence_keep_their_numbers_and_words_around_it_are_named(save, refusal):
    assert "row 4" in refusal(save("\n```\nconfidence,correct\nhigh,1\n```"))
    chat = "Here it is:\n```csv\nconfidence,correct\n0.9,1\n```\nAnything else?"
    assert "row 5 is a Markdown fence" in refusal(save(chat))
