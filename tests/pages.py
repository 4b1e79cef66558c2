"""Helpers for the tests of the web page."""

import json

from playwright.sync_api import expect

PHONE, LANDSCAPE = {"width": 375, "height": 700}, {"width": 844, "height": 390}
# barpoint has opened with 31, 8/5 6/5, and the human is on roll.
ON_ROLL = ("open 0 31", "play sGfwATDgc/ABMA")

expect.set_options(timeout=20_000)


def saved(*events, **fields):
    """In the format of the first release."""
    return json.dumps({"format_version": 1, "length": 0, "plies": 0, "events": events, "moves": []} | fields)


def idle(page):
    page.wait_for_selector('main[aria-busy="false"]:not([hidden])')


def resume(page, *events, **fields):
    page.goto("/#progress")
    page.evaluate("game => localStorage.setItem('barpoint.game', game)", saved(*events, **fields))
    page.click("#play-tab")
    idle(page)


def spot(page, point):
    return page.locator(f'main:not([hidden]) .spot[data-point="{point}"]')


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def fits_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
