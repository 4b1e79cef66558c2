from dataclasses import replace

import pytest
from match_files import mat, random_match
from pages import LANDSCAPE, PHONE, centre, fits_sideways, idle, spot
from playwright.sync_api import expect
from support import run

from barpoint.protocol.matchfiles.mat_writer import write_mat

MARKUP = "<img src=x onerror=oops()>"


@pytest.fixture
def match_file(tmp_path):
    path = tmp_path / "match.mat"
    path.write_text(write_mat(replace(random_match(2, 1), names=("Ann", MARKUP))))
    return path


def test_files_are_chosen_or_dropped_and_then_reviewed(page, match_file):
    page.goto("/#library")
    page.set_input_files("#files", [match_file, __file__])
    expect(page.locator("#uploads li")).to_have_count(2)
    expect(page.locator("#uploads .bad")).to_contain_text("test_library_screens.py")
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'b.txt')); return data; }",
        match_file.read_text(),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#uploads")).to_have_text("b.txt: already in the library")

    page.click("#matches a")
    expect(page.locator("#review-players")).to_contain_text(MARKUP)
    idle(page)
    page.select_option("#whose", "0")
    marked = page.locator("#steps tr:is(.bad, .doubtful):has(.seat0):not(#step-0)")
    for key, row in (("n", 0), ("n", 1), ("p", 0)):
        page.keyboard.press(key)
        expect(marked.nth(row)).to_have_attribute("aria-current", "true")
    idle(page)
    title = page.inner_text("#review-answer h2")
    page.reload()
    expect(page.locator("#review-answer h2")).to_have_text(title)
    expect(page.locator("#review-answer .key")).to_have_count(2)

    for size in (PHONE, LANDSCAPE):
        page.set_viewport_size(size)
        for screen, seen in (("progress", "#chart circle"), ("library", "#matches a"), ("review?match=1", "#step-1")):
            page.goto(f"/#{screen}")
            expect(page.locator(seen)).to_be_visible()
            assert fits_sideways(page) and not page.locator("img").count()
    page.goto("/#library")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#matches [title=Delete]")
    expect(page.locator("#matches")).to_be_hidden()


def test_a_swipe_steps_through_a_match(page, touch_drag, match_file):
    run("library", "add", match_file, "--plies", 0, "--workers", 1)
    page.set_viewport_size(PHONE)
    page.goto("/#review?match=1")
    idle(page)
    x, y = centre(page.locator("#review-board"))
    touch_drag((x + 60, y), (x - 60, y))
    expect(page.locator("#step-1")).to_have_attribute("aria-current", "true")


def test_mistakes_are_drilled_on_the_board(page, tmp_path):
    (tmp_path / "a.mat").write_text(mat(["31: 6/2|Doubles => 2", "Drops|Wins 1 point"]))
    run("library", "add", tmp_path / "a.mat", "--plies", 0, "--workers", 1)
    page.goto("/#drill?player=Ann")
    page.click("#drill-buttons >> text=Pass")
    expect(page.locator("#drill-title")).to_have_text("Missed")
    expect(page.locator("#drill-status")).to_contain_text("minutes")
    page.keyboard.press("Enter")
    for source in (8, 6):
        expect(spot(page, source)).to_contain_class("source")
        idle(page)
        spot(page, source).drag_to(spot(page, 5))
    page.click("#drill-buttons >> text=Done")
    expect(page.locator("#drill-title")).to_have_text("Right")
    expect(page.locator("#drill-status")).to_contain_text("day")
    page.keyboard.press("Enter")
    expect(page.locator("#drill-counts")).to_have_text("0 due, 0 new, 2 for later")


def test_the_report_filters_its_mistakes_and_fits_a_phone(page, match_file):
    run("library", "add", match_file, "--plies", 0, "--workers", 1)
    page.set_viewport_size(PHONE)
    page.goto("/matches/1.html")
    page.click("summary")
    assert fits_sideways(page) and not page.locator("img").count()
    assert page.evaluate("[...document.querySelectorAll('.card')].every(card => card.scrollWidth <= card.clientWidth)")
    page.get_by_label("Player").first.select_option("of0")
    page.get_by_label("Size").select_option("over-bad")
    worst = page.locator("[data-tags=of0] article:has(h4 .very.bad)").count()
    assert 0 < worst == page.locator("article:visible").count() < page.locator("[data-tags=of0] article").count()
