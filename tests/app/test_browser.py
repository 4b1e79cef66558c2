import random
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from support import run_json
from werkzeug.serving import make_server

from barpoint.app.web.server import create_app

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium: sudo apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, engine):
    server = make_server("127.0.0.1", 0, create_app(engine, random.Random(3)), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, faults = f"http://127.0.0.1:{server.port}/", []
    with browser.new_context(base_url=address, permissions=["clipboard-read", "clipboard-write"]) as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        yield opened
    server.shutdown()
    assert faults == []


def wait_for_our_turn(page):
    page.wait_for_selector('#play[aria-busy="false"]')


def resume(page, *events):
    page.goto("/#study")
    stored = {"format_version": 1, "length": 0, "plies": 0, "events": list(events), "moves": []}
    page.evaluate("game => localStorage.setItem('barpoint.game', JSON.stringify(game))", stored)
    page.click("#play-tab")
    wait_for_our_turn(page)


def spot(page, point):
    return page.locator(f'.spot[data-point="{point}"]')


def test_a_whole_game_by_clicking(page, tmp_path):
    page.goto("/")
    wait_for_our_turn(page)
    page.select_option("#new-game [name=points]", "1")
    page.select_option("#new-game [name=plies]", "0")
    page.click("text=New game")
    for clicks in range(1000):
        wait_for_our_turn(page)
        if "and the match" in page.inner_text("#status"):
            break
        if clicks == 20:
            before = page.inner_html("#play-board")
            page.reload()
            wait_for_our_turn(page)
            assert page.inner_html("#play-board") == before
        if page.locator(".source").count():
            page.locator(".source").first.click()
            page.locator(".target").last.click()
        else:
            page.locator("#buttons button").first.click()

    with page.expect_download() as download:
        page.click("text=Download .mat")
    download.value.save_as(tmp_path / "game.mat")
    [report] = run_json("analyse", tmp_path / "game.mat", "--plies", 0)
    assert (report["length"], report["problems"]) == (1, []) and len(report["games"][0]["decisions"]) > 20
    with page.expect_popup() as popup:
        page.click("text=Analyse")
    expect(popup.value.locator(".graph polyline")).to_be_visible(timeout=60_000)


def test_dragging_undo_keyboard_and_the_tutor(page):
    resume(page, "open 1 31")
    page.check("#tutor")
    spot(page, 6).drag_to(spot(page, 2))
    page.click("#buttons >> text=Done")
    expect(page.locator("#tutor-best")).to_have_text("Better: 8/5 6/5")
    page.click("text=Try again")
    wait_for_our_turn(page)

    spot(page, 24).click()
    assert page.locator(".target").count() == 3
    spot(page, 23).click()
    page.click("#buttons >> text=Undo")
    wait_for_our_turn(page)
    # Sources and targets come highest point first: 8/5, then 6/5, then Done.
    for keys in (
        ["ArrowRight", "ArrowRight", "Enter", "ArrowRight", "Enter"],
        ["ArrowLeft", "ArrowLeft", "Enter", "Enter"],
        ["Enter"],
    ):
        for key in keys:
            page.keyboard.press(key)
        wait_for_our_turn(page)
    expect(page.locator("#log")).to_contain_text("31: 8/5 6/5")


def test_studying_a_pasted_xgid_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/#study")
    page.fill("#paste textarea", "XGID=-b----E-C---eE---c-e----B-:0:0:1:42:0:0:3:0:10")
    page.click("text=Show")
    expect(page.locator("#verdict")).to_have_text("42: 8/4 6/4")
    best_arrows = page.locator(".arrow").first.get_attribute("points")
    page.locator("#choices tr[tabindex]").nth(1).click()
    assert page.locator(".arrow").first.get_attribute("points") != best_arrows
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.fill("[name=dice]", "")
    page.keyboard.press("Tab")
    expect(page.locator("#verdict")).to_contain_text("No double")
    page.select_option("[name=owner]", "opponent")
    expect(page.locator("#study-stakes")).to_contain_text("cube 2 the opponent's")
    page.fill("#settings [name=length]", "5")
    page.keyboard.press("Tab")
    expect(page.locator("#study-stakes")).to_contain_text("5-away against 5-away")

    page.click("text=Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#xgid")).to_contain_text(":1:-1:1:00:0:0:0:5:")
    page.fill("#paste textarea", "nonsense")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("no Position ID")
