import pytest
from pages import LANDSCAPE, ON_ROLL, PHONE, centre, idle, resume, spot
from playwright.sync_api import expect
from support import run

from barpoint.api import Variation
from barpoint.app.web.saved_game import SavedGame, read_stored


def test_dragging_undo_keyboard_and_the_tutor(page):
    resume(page, "open 1 31")
    page.check("#tutor")
    spot(page, 6).drag_to(spot(page, 2))
    page.click("#buttons >> text=Done")
    expect(page.locator("#tutor-best")).to_have_text("Better: 8/5 6/5")
    page.click("text=Try again")
    idle(page)

    spot(page, 24).click()
    assert page.locator(".target").count() == 3
    spot(page, 23).click()
    page.click("#buttons >> text=Undo")
    idle(page)
    # From point 24, at the top right, the arrows go where they point.
    for keys in (
        ["ArrowLeft", "ArrowDown", "Enter", "ArrowRight", "Enter"],
        ["ArrowDown", "ArrowLeft", "Enter", "Enter"],
        ["Enter"],
    ):
        for key in keys:
            page.keyboard.press(key)
        idle(page)
    expect(page.locator("#log")).to_contain_text("31: 8/5 6/5")


def test_a_slip_of_the_mouse_still_moves_and_a_right_click_does_not(page):
    resume(page, "open 1 52")
    spot(page, 13).click()
    spot(page, 6).click(button="right")
    expect(spot(page, 13)).to_contain_class("chosen")
    x, y = centre(spot(page, 6))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 5, y + 14)
    page.mouse.up()
    expect(page.locator("#status")).to_contain_text("Confirm")


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE, {"width": 880, "height": 700}])
def test_a_finger_drags_a_checker_and_done_is_in_view(page, touch_drag, size):
    page.set_viewport_size(size)
    resume(page, "open 1 65")
    touch_drag(centre(spot(page, 24)), centre(spot(page, 13)))
    for seen in ("#buttons >> text=Done", "#status", "#play-board svg"):
        expect(page.locator(seen)).to_be_in_viewport(ratio=1)


def test_two_tabs_share_one_game(page):
    resume(page, "open 1 65")
    second = page.context.new_page()
    second.goto("/#play")
    idle(second)
    spot(second, 24).drag_to(spot(second, 13))
    second.click("#buttons >> text=Done")
    expect(second.locator("#log tr")).to_have_count(2)
    expect(page.locator("#log")).to_have_text(second.text_content("#log"))

    # Even a tab that has not heard of a change does not overwrite it.
    newer = page.evaluate("localStorage['barpoint.game'] = localStorage['barpoint.game'].replace('0-ply', '1-ply')")
    page.click("#buttons >> text=Roll")
    expect(page.locator("#stakes")).to_contain_text("1-ply")
    assert page.evaluate("localStorage['barpoint.game']") == newer


def test_a_session_keeps_its_score_and_its_games(page):
    resume(page, "open 1 31", "play sGfwATDgc/ABMA", "double")
    page.dblclick("#buttons >> text=Pass", delay=150)
    expect(page.locator("#review-this")).to_be_visible()
    expect(page.locator("#status")).to_have_text("You pass. barpoint wins 1 point.")
    expect(page.locator("#buttons button")).to_be_focused()

    page.press("text=New game", "Enter")
    expect(page.locator("#resign")).to_be_enabled()
    expect(page.locator("#play :is(.spot, #buttons button):focus")).to_have_count(1)
    page.click("#resign")
    page.click("text=A gammon")
    expect(page.locator("#score")).to_have_text("You 0 \u2013 3 barpoint")
    idle(page)
    page.reload()
    page.click("#review-this")
    expect(page.locator("#review-players tr").first).to_contain_text("barpoint3")


def test_the_game_waits_for_a_server_that_is_away(page):
    resume(page, *ON_ROLL)
    page.route("**/api/play", lambda route: route.abort() if "engine" in route.request.post_data else route.fallback())
    page.click("#buttons >> text=Double")
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.unroute_all()
    page.click("#buttons >> text=Try again")
    expect(page.locator("#log")).to_contain_text("Take")


def test_a_new_game_can_be_nackgammon_and_stays_so(page):
    resume(page, "open 1 31")
    page.select_option("#new-game [name=variation]", "nackgammon")
    page.click("#new-game button[value=new]")
    expect(page.locator("#stakes")).to_contain_text("Nackgammon")
    idle(page)
    page.reload()
    expect(page.locator("#new-game [name=variation]")).to_have_value("nackgammon")
    saved = SavedGame(read_stored(page.evaluate("localStorage.getItem('barpoint.game')")))
    assert saved.game.start.board == Variation.NACKGAMMON.board


def test_a_step_while_the_server_is_down_leaves_the_match_as_it_was(page):
    resume(page, "open 1 31", length=5)
    spot(page, 8).drag_to(spot(page, 5))
    expect(page.locator("#buttons")).to_contain_text("Undo")
    idle(page)
    game, asked = page.evaluate("localStorage.getItem('barpoint.game')"), []
    page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.dismiss())
    page.route("**/api/play", lambda route: route.abort())
    spot(page, 6).drag_to(spot(page, 5))
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.unroute_all()
    page.click("text=New game")
    assert asked == ["Leave the game in progress? What was played goes to the library."]
    assert page.evaluate("localStorage.getItem('barpoint.game')") == game


def test_a_sessions_score_is_reset_only_after_a_question(page):
    resume(page, "open 1 31", "play sGfwATDgc/ABMA", "resign 2")
    expect(page.locator("#review-this")).to_be_visible()
    asked = []
    page.on(
        "dialog", lambda dialog: asked.append(dialog.message) or (dialog.accept() if asked[2:] else dialog.dismiss())
    )
    page.click("#reset-score")
    page.select_option("#new-game [name=points]", "5")
    page.click("#new-game [value=new]")
    assert len(asked) == 2 and all("End this session at You 0 \u2013 2 barpoint?" in each for each in asked)
    expect(page.locator("#score")).to_have_text("You 0 \u2013 2 barpoint")
    page.click("#reset-score")
    expect(page.locator("#score")).to_have_text("You 0 \u2013 0 barpoint")


def test_the_link_to_the_library_goes_with_its_entry(page):
    resume(page, "open 1 31", "play sGfwATDgc/ABMA", "resign 1")
    expect(page.locator("#review-this")).to_be_visible()
    idle(page)
    run("library", "delete", 1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#review-this")).to_be_hidden()
