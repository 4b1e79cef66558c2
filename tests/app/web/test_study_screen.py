from functools import partial

from pages import PHONE, fits_sideways, idle, spot
from playwright.sync_api import expect

from barpoint.app.web import study_jobs
from barpoint.engine.search.trials import TrialSettings

OPENING = "XGID=-b----E-C---eE---c-e----B-:0:0:1:{}:0:0:3:0:10"


def study(page, position):
    page.goto(f"/#study?effort=0-ply&position={position}")
    idle(page)


def paste(page, text):
    """Through the real clipboard."""
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.focus("#paste textarea")
    page.keyboard.press("ControlOrMeta+v")


def test_typing_then_clicking_elsewhere_keeps_both_changes(page):
    page.set_viewport_size(PHONE)
    study(page, OPENING.format(42))
    expect(page.locator("#study-answer h2")).to_have_text("42: 8/4 6/4")
    best_arrows = page.locator(".arrow").first.get_attribute("points")
    page.locator("#study-answer tr").nth(1).tap()
    assert page.locator(".arrow").first.get_attribute("points") != best_arrows and fits_sideways(page)

    # The cube's table is shorter, which moves the form while the button is held.
    page.fill("[name=dice]", "")
    page.click("[name=jacoby]", delay=400)
    expect(page.locator("#xgid")).to_contain_text(":00:0:0:2:0:")
    page.fill("[name=dice]", "65")
    page.click("text=Copy link")
    expect(page.locator("[data-copy=link]")).to_have_text("Copied")
    page.focus("#paste textarea")
    page.keyboard.press("ControlOrMeta+v")
    assert "%3A65%3A" in page.input_value("#paste textarea") and "effort=0-ply" in page.input_value("#paste textarea")


def test_a_late_answer_leaves_alone_the_field_being_typed_in(page):
    study(page, OPENING.format(42))
    held = []
    page.route("**/api/study", lambda route: held.append(route), times=1)
    page.fill("#settings [name=length]", "7")
    with page.expect_request("**/api/study"):
        page.fill("[name=dice]", "6")
    page.wait_for_function("true")
    held[0].continue_()
    expect(page.locator("#study-answer")).to_contain_text("7-away")
    page.keyboard.type("1")
    page.keyboard.press("Tab")
    expect(page.locator("#xgid")).to_contain_text(":61:0:0:0:7:")


def test_each_paste_replaces_the_last_and_back_returns_to_it(page):
    study(page, OPENING.format(21))
    for dice in (31, 42, 53):
        paste(page, f"A position\n{OPENING.format(dice)}\n")
        expect(page.locator("#xgid")).to_have_text(OPENING.format(dice))
    page.go_back()
    expect(page.locator("#xgid")).to_have_text(OPENING.format(42))
    page.fill("#paste textarea", "nonsense")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("no Position ID")


def test_setting_up_by_hand_and_the_figures(page):
    study(page, OPENING.format("00"))
    page.click("#set-up")
    page.click("#set-up-tools >> text=Clear")
    page.click("#set-up-tools >> text=Done")
    expect(page.locator("#error")).to_contain_text("no checkers left")
    for tool, point, checkers in (("white", 6, 1), ("white", 2, 2), ("black", 24, 3), ("remove", 2, 2)):
        page.check(f"[name=tool][value={tool}]")
        spot(page, point).click()
        expect(page.locator("#study-board circle[r='22']")).to_have_count(checkers)
    page.click("#set-up-tools >> text=Done")
    expect(page.locator("#xgid")).to_contain_text("XGID=------A-----------------a-:")

    page.click("text=At every score")
    expect(page.locator("#figure a")).to_have_count(49)
    page.click("text=21 rolls")
    # With one checker on the six point, 11 misses and 66 wins.
    expect(page.locator("#figure a").first).to_have_text("-1.00")
    page.locator("#figure a", has_text="+1.00").last.click()
    expect(page.locator("#study-answer h2")).to_have_text("66: 6/off")


def test_a_cancelled_rollout_keeps_what_it_found(page, monkeypatch):
    # Short trials of one play, which has no rival to be clear of.
    monkeypatch.setattr(study_jobs, "TrialSettings", partial(TrialSettings, truncate=2))
    monkeypatch.setattr(study_jobs, "_PLAYS_ROLLED_OUT", 1)
    monkeypatch.setattr(study_jobs, "_TRIALS", 100_000)
    study(page, OPENING.format(43))
    page.click("text=Deepen")
    expect(page.locator("#study-answer")).to_contain_text("At 1-ply")
    page.click("text=Roll out")
    expect(page.locator("#study-answer")).to_contain_text("Rolled out")
    page.click("#cancel")
    idle(page)
    assert "\u00b1" in page.inner_text("#study-answer table") and "100000" not in page.inner_text("#study-answer")


def test_the_plays_at_every_score_include_the_crawford_game(page):
    study(page, OPENING.format(43))
    page.click("text=At every score")
    expect(page.locator("#figure a")).to_have_count(49 + 12)
    expect(page.locator("#figure th", has_text="Cr")).to_have_count(2)
