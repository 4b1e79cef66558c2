import pytest
from match_files import mat
from pages import PHONE, fits_sideways, idle
from playwright.sync_api import expect
from support import RACE, START, run, run_json, wait_until

from barpoint.app.web import library_rollouts
from barpoint.protocol.rollout_settings import RolloutSettings

MARKUP = "<img src=x onerror=oops()>"


@pytest.fixture
def match(tmp_path):
    (path := tmp_path / "m.mat").write_text(mat(["31: 6/2|42: 8/4 6/4", "65: 13/2|"], length=5))
    run("library", "add", path, "--plies", 0, "--workers", 1)


@pytest.fixture
def short_rollouts(monkeypatch):
    short = {"trials": 36, "truncate": 1}
    monkeypatch.setattr(library_rollouts, "RolloutSettings", lambda **given: RolloutSettings(**short | given))
    monkeypatch.setattr(library_rollouts, "USUAL_TRIALS", 36)


def stored():
    return [(each["tags"], each["note"]) for each in run_json("library", "positions")]


def test_positions_are_pasted_edited_searched_and_deleted(page, tmp_path):
    page.goto("/#positions")
    expect(page.locator("#positions-count")).to_have_text("No reference positions yet")
    page.fill("#positions-paste textarea", f"{START} 31 # {MARKUP}\n{RACE}")
    page.fill("#positions-paste input", "basics")
    page.click("#positions-paste button")
    cards = page.locator(".gallery article")
    expect(cards.locator("svg.board")).to_have_count(2)
    cards.nth(1).locator("textarea").fill("Count the pips")
    cards.nth(1).locator("input").fill("races, basics")
    page.fill("#positions-filters [name=search]", "PIPS")
    expect(cards).to_have_count(1)
    wait_until(lambda: stored() == [(["basics"], MARKUP), (["basics", "races"], "Count the pips")])
    with page.expect_download() as download:
        page.click("#positions-csv")
    assert download.value.path().read_text().count("\n") == 2

    page.on("dialog", lambda dialog: dialog.accept())
    cards.locator("[data-part=delete]").click()
    expect(page.locator("#positions-count")).to_have_text("0 positions")
    (listed := tmp_path / "list.txt").write_text(f"{START} 21\n")
    page.goto("/#library")
    page.set_input_files("#files", listed)
    expect(page.locator("#uploads")).to_contain_text("1 position added")
    page.set_viewport_size(PHONE)
    page.click("#positions-tab")
    expect(cards).to_have_count(2)
    assert fits_sideways(page) and not page.locator("img").count() and page.locator("nav").bounding_box()["height"] < 50


def test_study_keeps_a_position_which_is_then_drilled_beside_those_like_it(page, match):
    page.goto(f"/#study?position={RACE}&effort=0-ply")
    page.click("#study-related [data-part=keep]")
    expect(page.locator("#study-related input")).to_be_focused()
    page.keyboard.type("races")
    page.keyboard.press("Tab")
    page.keyboard.type("Eleven pips")
    page.click("#drill-tab")
    wait_until(lambda: stored() == [(["races"], "Eleven pips")])
    wait_until(lambda: run_json("library", "positions")[0]["best"])

    page.select_option("#drill-filters [name=source]", "positions")
    page.click("#drill-buttons button:text('No double')")
    expect(page.locator("#drill-title")).to_have_text("Missed")
    expect(page.locator("#drill-answer")).to_contain_text("Eleven pips")
    page.click("#drill-related summary")
    page.locator("#drill-related .similar a").first.click()
    expect(page.locator("#review-answer [data-part=detail]")).to_contain_text("loses")


def test_review_rolls_out_a_decision_then_more_trials_then_the_worst(page, match, short_rollouts):
    page.goto("/#review?match=1")
    idle(page)
    before, button = page.inner_text("#review-players"), page.locator("#review-rollout button")
    page.locator("#review-answer tr:not(:has(.key)) input").last.check()
    for trials in (36, 72):
        button.click()
        expect(page.locator("#review-answer [data-part=detail]")).to_contain_text(f"Rolled out {trials} times")
        expect(button).to_have_text("More trials")
    expect(page.locator("#review-answer [data-part=choices] td:text('±')")).to_have_count(5)
    assert page.inner_text("#review-players") != before
    page.click("#review-study")
    expect(page.locator("#study-related")).to_contain_text("rollout, 72 trials")
    page.go_back()
    page.select_option("#rolled", "loss")
    button.click()
    expect(page.locator("#steps abbr")).to_have_count(len(run_json("library", "mistakes")))
