import pytest
from pages import PHONE, fits_sideways, idle, spot
from playwright.sync_api import expect

from barpoint.app.web import study_jobs
from barpoint.protocol.rollout_settings import RolloutSettings

OPENING = "XGID=-b----E-C---eE---c-e----B-:0:0:1:{}:0:0:3:0:10"


@pytest.fixture
def endless_rollouts(monkeypatch):
    monkeypatch.setattr(study_jobs, "_ROLLOUT", RolloutSettings(trials=100_000, truncate=1, stop=False))


def listed(page):
    return page.locator("#study-answer tbody td:first-child").all_inner_texts()


def roll_out(page):
    page.click("[data-job=rollout]")
    expect(page.locator("#study-answer")).to_contain_text("Rolled out")


def study(page, position, effort="0-ply"):
    page.goto(f"/#study?effort={effort}&position={position}")
    expect(page.locator("#xgid")).to_have_text(position)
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
    page.locator("#study-answer tbody tr").nth(1).tap()
    assert page.locator(".arrow").first.get_attribute("points") != best_arrows and fits_sideways(page)

    # The cube's table is shorter, which moves the form while the button is held.
    page.fill("[name=dice]", "")
    page.click("[name=jacoby]", delay=400)
    expect(page.locator("#xgid")).to_contain_text(":00:0:0:2:0:")
    page.fill("[name=dice]", "65")
    page.click("text=Copy link")
    expect(page.locator("[data-copy=link]")).to_have_text("Copied")
    study(page, OPENING.format(21), "1-ply")
    page.focus("#paste textarea")
    page.keyboard.press("ControlOrMeta+v")
    expect(page.locator("#xgid")).to_contain_text(":65:0:0:2:0:")
    expect(page.locator("#effort")).to_have_value("0-ply")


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


def test_a_cancelled_rollout_keeps_what_it_found(page, endless_rollouts):
    study(page, OPENING.format(43))
    page.click("text=Deepen")
    expect(page.locator("#study-answer")).to_contain_text("At 1-ply")
    roll_out(page)
    page.click("#cancel")
    idle(page)
    assert "\u00b1" in page.inner_text("#study-answer table") and "100000" not in page.inner_text("#study-answer")


def test_the_plays_at_every_score_include_the_crawford_game(page):
    study(page, OPENING.format(43))
    page.click("text=At every score")
    expect(page.locator("#figure a")).to_have_count(49 + 12)
    expect(page.locator("#figure th", has_text="Cr")).to_have_count(2)


def test_a_rollout_of_ticked_plays_has_the_best_one_and_keeps_the_earlier_ones(page, monkeypatch, blocks):
    monkeypatch.setattr(study_jobs, "_ROLLOUT", RolloutSettings(trials=72, truncate=1, stop=False))
    study(page, "XGID=-b--CDD-B----B---c-ed-----:0:0:1:52:0:0:3:0:10")
    best, *others = listed(page)
    for count, play in enumerate(reversed(others[1:]), 2):
        page.get_by_label(f"Roll out {play}", exact=True).check()
        roll_out(page)
        idle(page)
        assert sorted(listed(page)) == sorted([best, *others[1 - count :]])
        assert "other plays were not ticked" in page.inner_text("#study-answer") and len(blocks) == count
        page.click("text=Show the search")
        page.get_by_label(f"Roll out {play}", exact=True).uncheck()
    roll_out(page)
    expect(page.locator("#study-answer tbody tr")).to_have_count(5)


def next_update(page):
    detail = page.locator("#study-answer [data-part=detail]")
    expect(detail).not_to_have_text(detail.inner_text())


def test_an_update_of_a_rollout_keeps_the_chosen_play_roll_view_and_focus(page, endless_rollouts):
    study(page, OPENING.format(31))
    last = listed(page)[-1]
    roll_out(page)
    page.locator(f'#study-answer tr[data-label="{last}"]').focus()
    next_update(page)
    expect(page.locator("#study-answer tr[aria-current=true]:focus")).to_have_attribute("data-label", last)
    expect(page.locator("#study-answer [data-part=paragraphs]")).to_contain_text(f"than {last} by")

    before = page.inner_html("#study-board")
    page.press("#study-answer .rolls summary", "Enter")
    page.locator("#study-answer .roll-grid button").nth(3).press("Enter")
    page.wait_for_function("before => document.getElementById('study-board').innerHTML !== before", arg=before)
    with_roll = page.inner_html("#study-board")
    for _ in range(2):
        with page.expect_response("**/api/explanation"):
            next_update(page)
    expect(page.locator("#study-answer .roll-grid [aria-pressed=true]")).to_be_focused()
    assert page.inner_html("#study-board") == with_roll

    page.click("text=Show the search")
    done = page.get_attribute("#job progress", "value")
    expect(page.locator("#job progress")).not_to_have_attribute("value", done)
    expect(page.locator("#study-answer [data-part=detail]")).to_have_text("At 0-ply.")
    page.press("#cancel", "Enter")
    expect(page.locator("#effort")).to_be_focused()


def test_on_a_phone_a_rollout_and_a_table_come_into_view(page, endless_rollouts):
    page.set_viewport_size(PHONE)
    study(page, OPENING.format(31))
    expect(page.locator("#study-answer .rolls summary")).to_be_visible()
    page.locator("#tools").evaluate("tools => tools.scrollIntoView()")
    roll_out(page)
    expect(page.locator("#study-answer .choices")).to_be_in_viewport(ratio=1)
    page.click("#cancel")
    page.click("[data-job=rolls]")
    expect(page.locator("#figure table")).to_be_in_viewport(ratio=0.9)


def test_the_keyboard_reaches_the_rolls_of_the_second_play(page):
    study(page, OPENING.format(42))
    second = listed(page)[1]
    page.locator("#study-answer tbody tr").first.focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#study-answer .explanation:not([inert])")).to_contain_text(f"than {second} by")
    # Past the boxes for ticking.
    for _ in range(5):
        page.keyboard.press("Tab")
    expect(page.locator("#study-answer .rolls summary")).to_be_focused()
    expect(page.locator("#study-answer tr[aria-current=true]")).to_have_attribute("data-label", second)


def test_an_explanation_says_why_its_figures_are_not_the_tables(page):
    study(page, "XGID=--a-BaD-C---dC---bbcbB---A:0:0:1:54:1:0:0:7:10", "quick")
    rows = page.locator("#study-answer tbody tr")
    assert "0-ply" in rows.last.inner_text() and "0-ply" not in rows.first.inner_text()
    rows.last.click()
    expect(page.locator("#study-answer .explanation")).to_contain_text("searched again at 2-ply")


def test_a_dead_cube_is_called_dead(page):
    study(page, "XGID=-b----E-C---eE---c-e----B-:1:1:1:00:3:0:0:5:10")
    expect(page.locator("#study-answer [data-part=detail]")).to_contain_text("The cube is dead: this game already wins")


def test_cancelling_deepen_keeps_the_finished_answer(page):
    study(page, OPENING.format(31), "deep")
    page.route("**/api/study/job", lambda route: None, times=1)
    page.click("#deepen")
    expect(page.locator("#effort")).to_have_value("deepest")
    page.click("#cancel")
    expect(page.locator("#study-answer")).to_contain_text("At deep,")
    expect(page.locator("#effort")).to_have_value("deep")
    assert page.is_enabled("#deepen") and page.url.endswith("effort=deep")


def test_a_refused_change_is_shown_beside_its_field_until_it_is_mended_or_undone(page):
    page.set_viewport_size(PHONE)
    study(page, OPENING.format(31))
    page.fill("#settings [name=length]", "2.5")
    page.keyboard.press("Enter")
    expect(page.locator("#settings #error")).to_contain_text("a match is a whole number of points")
    field, error = (page.locator(each).bounding_box() for each in ("#settings [name=length]", "#error"))
    assert error["y"] >= field["y"] + field["height"] and page.locator("#study-answer[inert]").count()
    page.click("text=Copy XGID")
    expect(page.locator("#error")).to_contain_text("Nothing was done")
    page.click("#undo-changes")
    expect(page.locator("#settings [name=length]")).to_have_value("0")
    expect(page.locator("#error, #unapplied, #study-answer[inert]").locator("visible=true")).to_have_count(0)


def test_a_change_made_while_the_server_is_down_applies_when_it_is_typed_again(page):
    study(page, OPENING.format(31))
    page.route("**/api/study", lambda route: route.abort())
    page.fill("[name=dice]", "42")
    page.keyboard.press("Tab")
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.unroute("**/api/study")
    page.fill("[name=dice]", "42")
    page.keyboard.press("Tab")
    expect(page.locator("#xgid")).to_have_text(OPENING.format(42))


def test_show_keeps_typed_dice_and_its_box_follows_the_position(page):
    study(page, OPENING.format(21))
    paste(page, OPENING.format(31))
    expect(page.locator("#xgid")).to_have_text(OPENING.format(31))
    page.fill("[name=dice]", "65")
    page.click("#paste >> text=Show")
    expect(page.locator("#study-answer h2")).to_contain_text("65:")
    idle(page)
    assert page.input_value("#paste textarea") == page.inner_text("#xgid") == OPENING.format(65)


def test_work_outlives_back_a_cancelled_set_up_and_another_screen(page, endless_rollouts):
    study(page, OPENING.format(31))
    page.click("text=21 rolls")
    expect(page.locator("#figure a")).to_have_count(36)
    roll_out(page)

    def leave_and_return():
        page.click("#library-tab")
        expect(page.locator("#study")).to_be_hidden()
        page.click("#study-tab")

    def follow_a_cell_and_go_back():
        page.locator("#figure a").first.click()
        expect(page.locator("#study-answer h2")).to_contain_text("11:")
        page.go_back()

    def set_up_and_cancel():
        page.click("#set-up")
        page.click("#set-up-tools >> text=Cancel")

    for detour in (leave_and_return, set_up_and_cancel, follow_a_cell_and_go_back):
        detour()
        expect(page.locator("#study-answer").locator("visible=true")).to_contain_text("Rolled out")
        expect(page.locator("#figure a:visible")).to_have_count(36)


def test_a_half_made_set_up_outlives_back_and_another_screen(page):
    study(page, OPENING.format(21))
    study(page, OPENING.format(31))
    page.click("#set-up")
    page.click("#set-up-tools >> text=Clear")
    spot(page, 6).click()
    checkers = page.locator("#study-board circle[r='22']:visible")
    expect(checkers).to_have_count(1)
    page.click("#library-tab")
    page.click("#study-tab")
    expect(checkers).to_have_count(1)
    study(page, OPENING.format(21))
    expect(checkers).to_have_count(30)
    page.go_back()
    expect(checkers).to_have_count(1)
    page.click("#library-tab")
    # A link shows its position, and Set up then goes on with the draft.
    study(page, OPENING.format(31))
    expect(checkers).to_have_count(30)
    page.click("#set-up")
    expect(checkers).to_have_count(1)


def test_an_upright_phone_shows_the_board_and_the_plays_under_their_headings(page):
    page.set_viewport_size({"width": 390, "height": 640})
    study(page, OPENING.format(31))
    for part in ("#study-board", "#study-answer table"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.locator("#study-answer th").all_inner_texts() == ["Play", "Depth", "Equity", "Diff.", "Roll out"]


def test_back_needs_no_server_and_a_bad_link_leaves_a_board(page):
    page.goto("/#study?position=junk")
    expect(page.locator("#error")).to_contain_text("no Position ID")
    expect(page.locator("#xgid")).to_have_text(OPENING.format(31))
    for dice in (21, 42):
        study(page, OPENING.format(dice))
    page.route("**/api/**", lambda route: route.abort())
    page.go_back()
    expect(page.locator("#study-answer h2")).to_contain_text("21:")
