import re

import pytest
from match_files import mat
from pages import ON_ROLL, PHONE, fits_sideways, idle, resume
from playwright.sync_api import expect
from support import START, run, run_json


@pytest.fixture
def kept_match(tmp_path):
    (tmp_path / "a.mat").write_text(mat(["31: 6/2|Doubles => 2", "Drops|Wins 1 point"]))
    run("library", "add", tmp_path / "a.mat", "--plies", 0, "--workers", 1)


def on_screen(page, selector):
    return page.locator(f"main:not([hidden]) {selector}")


def show_a_roll_and_leave_it(page):
    board = on_screen(page, ".board-box")
    before = board.inner_html()
    on_screen(page, ".rolls summary").click()
    expect(on_screen(page, ".roll-grid button")).to_have_count(21)
    on_screen(page, ".roll-grid button").first.click()
    page.wait_for_function("([board, before]) => board.innerHTML !== before", arg=[board.element_handle(), before])
    expect(board).to_be_in_viewport(ratio=0.9)
    assert fits_sideways(page)
    on_screen(page, ".roll-grid button").first.click()
    assert board.inner_html() == before


def test_study_explains_the_chosen_row_as_the_command_does(page):
    page.set_viewport_size(PHONE)
    page.goto(f"/#study?position={START} 31")
    idle(page)
    row = on_screen(page, ".choices tbody tr").nth(2)
    row.click()
    [reply] = run_json("hint", START, 31, "--explain", "--play", row.get_attribute("data-label"))
    expect(on_screen(page, "[data-part=paragraphs] p").first).to_contain_text(reply["explanation"]["text"][:60])
    assert " ".join(on_screen(page, "[data-part=paragraphs] p").all_inner_texts()) == reply["explanation"]["text"]
    show_a_roll_and_leave_it(page)


def test_review_drill_and_the_tutor_explain_the_mistake(page, kept_match):
    text = on_screen(page, "[data-part=paragraphs]")
    page.goto("/#review?match=1")
    expect(text).to_contain_text("8/5 6/5 is better than 6/2")
    show_a_roll_and_leave_it(page)
    page.goto("/#drill?player=Ann")
    expect(page.locator("#give-up")).to_be_visible()
    expect(text).to_be_hidden()
    page.click("#give-up")
    expect(text).to_contain_text("Take, because")
    show_a_roll_and_leave_it(page)
    resume(page, *ON_ROLL)
    page.check("#tutor")
    page.click("#buttons >> text=Double")
    expect(text).to_contain_text("No double, because")
    show_a_roll_and_leave_it(page)
    page.click("#buttons >> text=Try again")
    expect(text).to_be_hidden()


def test_a_note_is_saved_on_leaving_it_and_keeps_what_was_written_elsewhere(page, kept_match):
    page.goto("/#review?match=1")
    idle(page)
    run("library", "note", "1/1/1", "From the terminal")
    page.locator("#note").press_sequentially("nope")
    page.click("[data-go=forward]")
    expect(page.locator("#note")).to_have_value("")
    expect(page.locator("#steps .has-note:visible")).to_have_count(1)
    page.click("[data-go=back]")
    expect(page.locator("#note")).to_have_value("nope\nFrom the terminal")

    run("library", "note", "1/1/1", "nope\nChanged in the terminal", "--replace")
    page.locator("#note").press("Control+Home")
    page.keyboard.type("Oh, ")
    expect(page.locator("#note")).to_have_value("Oh, nope\nChanged in the terminal")

    page.route("**/review/note", lambda route: route.abort())
    page.fill("#note", "")
    expect(page.locator("#note-status")).to_contain_text("Not saved")
    page.unroute("**/review/note")
    page.click("[data-go=forward]")
    expect(page.locator("#steps .has-note:visible")).to_have_count(0)
    assert run_json("library", "notes") == []


def test_progress_leads_from_a_cube_error_to_its_mistakes_and_their_quiz(page, kept_match):
    page.goto("/#progress?player=Ann")
    expect(page.locator("#worst tr")).to_have_count(2)
    page.click("#cube-errors tr:has-text('Wrong passes') a")
    expect(page.locator("#worst tr")).to_have_count(1)
    quiz = page.get_attribute("#progress-quiz", "href")
    page.select_option("#progress [name=days]", "dates")
    page.fill("#progress [name=until]", "2001-01-01")
    expect(page.locator("#no-progress")).to_be_visible()
    page.goto(quiz)
    expect(page.locator("#problems h3")).to_have_text(["1. Black doubles to 2. Take or pass?"])


def test_a_list_is_printed_six_to_a_sheet_with_the_answers_apart(page, tmp_path):
    (tmp_path / "list.txt").write_text("".join(f"{START} 6{die}\n" for die in range(1, 7)))
    page.goto("/#library")
    page.set_input_files("#list-quiz input", tmp_path / "list.txt")
    with page.expect_popup() as opened:
        page.click("#list-quiz button")
    sheet = opened.value
    expect(sheet.locator("#answers article")).to_have_count(6)
    sheet.evaluate("document.querySelectorAll('#answers article').forEach((answer, at) => at && answer.remove())")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", sheet.pdf(format=paper))) == 2
