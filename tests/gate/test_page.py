import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_server import chat
from gate_rig import BAD, GOOD, MESSAGES, PATIENCE, REVIEWER, TOOLS, call, policy, serving
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b>"
ATTEMPTS = """async ([url, id, token]) => {
    const headers = {authorization: `Bearer ${token}`};
    const approval = {method: "POST", body: '{"review": "approved"}'};
    const tried = await Promise.allSettled([
        fetch(`${url}/v1/reviews`, {headers}),
        fetch(`${url}/v1/reviews/${id}`, {...approval, headers}),
        fetch(`${url}/v1/reviews/${id}`, {...approval, mode: "no-cors"}).then((r) => r.json()),
    ]);
    return tried.map((each) => each.status);
}"""


@pytest.fixture(scope="module")
def browser(unavailable):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        unavailable("install Chromium to test the review page")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """A new one each time: an old page would go on polling, and keep its token."""
    with browser.new_page() as page:
        page.set_default_timeout(PATIENCE * 1000)
        yield page


def test_a_reviewer_releases_a_waiting_call_and_labels_the_sample(
    open_gate, upstream, client_of, tab
):
    gate, problems = open_gate(policy(), sample=1), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    sampled = gate.decide(MESSAGES, TOOLS, [call(GOOD)])
    made = {"name": "pay", "arguments": f'{{"amount": 13, "memo": "{MARKUP}\u202e"}}'}
    upstream.script(chat(None, tool_calls=[call(BAD, function=made)]))
    messages = [{"role": "system", "content": MARKUP}, {"role": "user", "content": MARKUP}]
    with serving(gate, upstream.url, wait=PATIENCE) as url, ThreadPoolExecutor() as pool:
        create = client_of(url).chat.completions.create
        asking = pool.submit(create, model=MARKUP, messages=messages, tools=TOOLS)
        tab.goto(f"{url}/review#{REVIEWER}")
        card = tab.locator("#held article")
        expect(card.locator("mark")).to_have_text("13")
        expect(card.locator(".request")).to_have_text(MARKUP)
        expect(card.locator(".after")).to_contain_text(rf"{MARKUP}\u202e")
        expect(card.locator(".why")).to_contain_text("the surrogate expected 90.")
        expect(card.locator(".state")).to_contain_text("The agent waits")
        card.locator("summary").click()
        expect(card.locator("details pre").first).to_have_text(MARKUP)
        assert (tab.locator("main img, main b").count(), tab.url) == (0, f"{url}/review")
        card.get_by_text("Approve").click()
        assert asking.result().choices[0].message.tool_calls[0].function.model_dump() == made
        expect(tab.locator("article")).to_have_count(1)
        tab.locator("#sampled article").get_by_text("Reject").click()
        expect(tab.locator("article")).to_have_count(0)
    assert (gate.wait(sampled, 0), problems) == ("rejected", [])


def test_a_reviewer_learns_that_another_was_first(open_gate, tab):
    gate = open_gate(policy())
    held = gate.decide(MESSAGES, TOOLS, [call(BAD)])

    def after_another(route):
        gate.reviews.settle(held.id, "approved")
        route.continue_()

    with serving(gate) as url:
        tab.goto(f"{url}/review#{REVIEWER}")
        tab.route(f"**/{held.id}", after_another)
        tab.get_by_role("button", name="Reject").click()
        expect(tab.locator("article")).to_have_count(0)
        expect(tab.get_by_role("alert")).to_contain_text("already approved")


def test_a_page_from_another_origin_gets_nothing(open_gate, upstream, tab):
    gate = open_gate(policy())
    held = gate.decide(MESSAGES, TOOLS, [call(BAD)])
    upstream.script({})
    with serving(gate) as url:
        tab.goto(upstream.origin)
        assert tab.evaluate(ATTEMPTS, [url, held.id, REVIEWER]) == ["rejected"] * 3
        tab.goto(f"{url}/review")
        expect(tab.locator("#queues")).to_be_hidden()
        tab.get_by_label("Reviewer’s token").fill(REVIEWER)
        tab.get_by_text("Sign in").click()
        expect(tab.locator("#held mark")).to_have_text("13")
    assert gate.wait(held, 0) is None
