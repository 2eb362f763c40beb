"""The page, in a real browser."""

import os
import shutil

import pytest
import yaml

from agent import events
from agent.events import Usage
from agent.settings import Endpoint, Pipeline
from evals.players.built_in import Roles
from evals.trial import run_trial
from evals.trial_records import TrialSpec
from tests.evals.report.stored import Written, report, spec_of, store
from tests.toy import CRASHES, blindrepro

pytestmark = pytest.mark.slow
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = """</template></pre></script>"'><img src=x onerror=window.ran=1><script>ran=1</script>"""


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page loads anything else, or logs an error."""
    pages, faults = [], []

    def opened(written, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        address = (written.folder / "report.html").as_uri()
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def opened_text(page):
    page.wait_for_selector("dialog[open]")
    return page.inner_text("dialog")


def test_a_cell_opens_a_real_trial_with_its_roles_calls_patch_log_and_verdict(tmp_path, toy, visit):
    finish = {"tool": "finish", "arguments": {"summary": "done"}}
    roles = {
        "reproducer": [{"tool": "write_program", "arguments": {"source": CRASHES}}, finish],
        "repair": [{"tool": "patch_program", "arguments": {"old": '["y"]', "new": '["x"]'}}, finish],
    }
    (script := tmp_path / "script.yaml").write_text(yaml.safe_dump({"format": 1, "roles": roles}))
    player = Roles(pipeline=Pipeline.SOLO_REPAIR, model=Endpoint(name=f"scripted:{script}"))
    run_trial(TrialSpec(task=str(toy), player=player), tmp_path / "runs/one")
    done = blindrepro("report", "runs", "-o", "out", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "No real model has been measured." in done.stdout
    written = Written(tmp_path / "out")
    assert written.verified == {"solo-repair · scripted:script.yaml [scripted]": "1 of 1"}

    page = visit(written)
    assert not page.is_visible("dialog")
    page.click(".square .tally")
    text = opened_text(page)
    for part in ("scripted", "Reproducer", "Repair", "patch_program", "KeyError: 'y'", "200 of 200 predictions match"):
        assert part in text
    assert text.index("write_program") < text.index("program.py changes")
    assert 'sample["y"]' in page.inner_text("dialog del")
    assert 'sample["x"]' in page.locator("dialog ins").last.inner_text()
    page.keyboard.press("Escape")
    page.wait_for_url(lambda address: "#" not in address)
    page.click(".square a")
    assert opened_text(page) == text


def test_hostile_text_is_shown_and_never_run_even_without_the_pages_policy(tmp_path, visit):
    happened = [
        events.RoleStarted(role=HOSTILE, system="", prompt=""),
        events.Replied(role="r", text=HOSTILE, calls=(), usage=Usage()),
        events.ToolUsed(role="r", tool=HOSTILE, arguments={HOSTILE: HOSTILE}, output=HOSTILE, failed=True),
        events.ProgramChanged(source="", diff=f"+{HOSTILE}"),
        events.Executed(number=1, reason=HOSTILE, message="\u202e", output=HOSTILE, seconds=0),
    ]
    name = "\"'><img src=x onerror=ran=1>"
    store(tmp_path / name, spec=spec_of(name, model=name), message=HOSTILE, events=happened)
    page = visit(report(tmp_path), bypass_csp=True)
    page.click(".square a")
    text = opened_text(page)
    assert page.inner_text("dialog ins") == f"+{HOSTILE}"
    assert page.inner_text(".verdict p") == HOSTILE
    assert name in page.inner_text("#rates")
    assert "\u202e" not in text
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]


def test_a_thousand_long_trials_make_a_bounded_page_whose_last_square_opens(tmp_path, visit):
    log = events.Executed(number=1, reason=None, message="", output="a line of output\n" * 900, seconds=0)
    for at in range(1000):
        spec = spec_of(f"task{at // 50:02}", seed=at % 50)
        store(tmp_path / str(at), spec=spec, message=f"trial number {at}", events=[log] * 3)
    written = report(tmp_path)
    assert len(written.page) < 14_000_000
    page = visit(written)
    assert page.locator(".square a").count() == 1000
    page.locator(".square a").last.click()
    text = opened_text(page)
    assert "trial number 999" in text
    assert "up to 12,000 characters" in text


def test_the_page_follows_the_dark_setting_and_fits_a_phone(tmp_path, visit):
    store(tmp_path / "one")
    page = visit(report(tmp_path), viewport={"width": 380, "height": 700})
    red = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
    assert page.evaluate(red) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(red) < 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
