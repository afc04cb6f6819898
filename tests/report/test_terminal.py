import io

import pytest
from rich.console import Console

import calibrant
from calibrant.report.cells import TO, Cell, Grid
from calibrant.report.terminal import screen

GRID = Grid(
    ["Model", "Accuracy of answers", "Refusals"],
    [
        [Cell("gemma-3-27b"), Cell("43.0%", f"38.2%{TO}47.9%"), Cell("15.5%", f"12.3%{TO}19.4%")],
        [Cell("漢字"), Cell("7.0%", f"4.9%{TO}9.9%"), Cell("–")],
    ],
)


def lines(parts, width):
    buffer = io.StringIO()
    Console(file=buffer, width=width, color_system=None).print(*parts)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]


def test_values_line_up_beside_their_intervals():
    assert lines(screen.grid(GRID), 80) == [
        "Model        Accuracy of answers  Refusals",
        "gemma-3-27b  43.0% [38.2, 47.9]   15.5% [12.3, 19.4]",
        "漢字          7.0% [4.9, 9.9]         –",
    ]


def test_on_a_narrow_screen_an_interval_goes_whole_under_its_value():
    assert lines(screen.grid(GRID), 40)[2:4] == [
        "gemma-3-27b          43.0%         15.5%",
        "              [38.2, 47.9]  [12.3, 19.4]",
    ]


@pytest.mark.parametrize("width", [12, 25, 38, 50, 51, 52])
def test_nothing_is_cut_at_any_width(width):
    def characters(width):
        return sorted("".join("".join(lines(screen.grid(GRID), width)).split()))

    assert characters(width) == characters(200)


def test_the_screen_and_the_page_open_with_the_same_answer(answers):
    frame = answers(items=300)
    for result in (
        calibrant.audit(frame, resamples=100),
        calibrant.metacognition(frame, resamples=100),
        calibrant.check(calibrant.certify(frame, max_error=0.2).policy, frame),
    ):
        title = repr(result).split("\n\n")[1].splitlines()[0]
        assert f"<strong>{title}</strong>" in result._repr_html_()
