import shutil

import pytest
from playwright.sync_api import sync_playwright
from servers import serving
from support import IS_WINDOWS

from barpoint.analysis.library.database import Library
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.web.routes import page_runner
from barpoint.engine.effort import at_plies
from barpoint.engine.rules.cup import DiceCup

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def client(engine, library_path):
    with serving(page_runner(engine, Library(library_path), ReviewPlan(at_plies(0)), DiceCup(3))) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if IS_WINDOWS and not chromium:
        pytest.skip("needs Chromium")
    assert chromium, "these tests need Chromium: sudo apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, client):
    address, faults = f"http://127.0.0.1:{client.port}/", []
    with browser.new_context(base_url=address, has_touch=True, permissions=["clipboard-write"]) as context:
        context.set_default_timeout(20_000)
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        yield opened
    assert faults == []


@pytest.fixture
def touch_drag(page):
    """Real touch events, which the browser may take for scrolling."""
    session = page.context.new_cdp_session(page)

    def drag(start, end):
        path = [
            {"x": start[0] + (end[0] - start[0]) * n / 5, "y": start[1] + (end[1] - start[1]) * n / 5} for n in range(6)
        ]
        for number, point in enumerate(path):
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if number else "touchStart", "touchPoints": [point]}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    return drag
