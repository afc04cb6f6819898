import io
import sys
from threading import Event

import polars as pl

import calibrant
from calibrant.cli import progress
from calibrant.results import stages


class Terminal(io.StringIO):
    def __init__(self, awaited):
        super().__init__()
        self.awaited, self.seen = awaited, Event()

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited in text:
            self.seen.set()
        return super().write(text)


def test_a_terminal_is_shown_how_far_long_work_has_come(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal("25%"))
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.working("Auditing"):
        for step in stages.counting(range(4), "Measuring"):
            if step == 1:
                assert list(stages.counting("ab", "An inner loop")) == ["a", "b"]
                assert terminal.seen.wait(60)
    assert "Measuring" in terminal.getvalue()


def test_analyses_count_their_steps(monkeypatch):
    totals = {}

    class Recorded(stages.Stage):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "done" and value:
                totals[self.label] = value, self.total

    monkeypatch.setattr(stages, "Stage", Recorded)
    rows = pl.DataFrame({"confidence": [0.9, 0.6] * 6, "correct": [1, 0] * 6, "s": [*"abc"] * 4})
    with stages.watching("Working"):
        calibrant.audit(rows, by="s", resamples=100)
        calibrant.metacognition(rows, by="s", resamples=100)
    assert (totals["Measuring slices"], totals["Measuring groups"]) == ((3, 3), (4, 4))
