import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from barpoint.analysis.library.database import Library
from barpoint.app.web.server import create_app
from barpoint.engine.effort import at_plies
from barpoint.engine.rules.cup import DiceCup

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def app(engine, library_path):
    return create_app(engine, Library(library_path), at_plies(0), DiceCup(3))


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium: sudo apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    # Closing the server then waits for its work, which must not be inside torch when Python exits.
    server.daemon_threads = False
    (serving := threading.Thread(target=server.serve_forever, args=[0.05], daemon=True)).start()
    address, faults = f"http://127.0.0.1:{server.port}/", []
    with browser.new_context(base_url=address, has_touch=True, permissions=["clipboard-write"]) as context:
        context.set_default_timeout(20_000)
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        yield opened
    server.shutdown()
    serving.join()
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
