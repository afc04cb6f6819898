import shutil
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import Page, expect, sync_playwright

expect.set_options(timeout=60_000)  # a busy machine can take longer than the usual five seconds


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


# Per module, because Playwright holds the thread's event loop for as long as it is open.
@pytest.fixture(scope="module")
def chromium(unavailable):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        unavailable("install Chromium to test reports in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@dataclass
class Watch:
    """What a report must never cause: console errors, exceptions, dialogs and requests."""

    own_address: str
    problems: list[str] = field(default_factory=list)

    def attach(self, tab: Page):
        tab.on("console", self._console)
        tab.on("pageerror", lambda error: self.problems.append(str(error)))
        tab.on("dialog", self._dialog)
        tab.on("request", self._request)

    def _console(self, message):
        if message.type == "error":
            self.problems.append(message.text)

    def _dialog(self, dialog):
        self.problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def _request(self, request):
        if request.url != self.own_address:
            self.problems.append(f"request: {request.url}")


@pytest.fixture
def open_report(chromium, tmp_path):
    """Open HTML offline and wait for its figures. Any problem that it causes fails the test."""
    context = chromium.new_context(offline=True)
    watches = []

    def open_(html, width=1100):
        path = tmp_path / f"report-{len(watches)}.html"
        path.write_text(html, encoding="utf-8")
        tab = context.new_page()
        tab.set_viewport_size({"width": width, "height": 900})
        watches.append(Watch(path.as_uri()))
        watches[-1].attach(tab)
        tab.goto(path.as_uri())
        if tab.locator("figure").count():
            tab.wait_for_selector("main[data-drawn]", timeout=120_000)
        return tab

    yield open_
    context.close()
    assert [problem for watch in watches for problem in watch.problems] == []


@pytest.fixture(scope="session")
def answers():
    """Makes simulated answers with stated confidences that are about calibrated."""

    def make(models=("small", "large"), domains=("law", "maths"), items=600):
        rng = np.random.default_rng(7)
        rows = len(models) * items
        confidence = rng.choice([0.5, 0.7, 0.9, 0.99], rows, p=[0.15, 0.15, 0.1, 0.6])
        return pl.DataFrame(
            {
                "model": [model for model in models for _ in range(items)],
                "item": list(range(items)) * len(models),
                "domain": [domains[item % len(domains)] for item in range(items)] * len(models),
                "confidence": confidence,
                "correct": rng.random(rows) < confidence,
                "margin": np.log(confidence) - rng.exponential(0.3, rows),
            }
        )

    return make
