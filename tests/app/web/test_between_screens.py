"""From one screen to the next, and while the library or the server changes under a screen."""

import pytest
from match_files import mat
from pages import PHONE, fits_sideways, idle
from playwright.sync_api import expect
from support import run, run_json

BLUNDERS = ["31: 6/2|42: 6/4 6/2", "65: 8/2 8/3|Doubles => 2", "Drops|Wins 1 point"]


@pytest.fixture
def add(tmp_path):
    def add(*games, **options):
        (path := tmp_path / "a.mat").write_text(mat(*games, **options))
        assert run("library", "add", path, "--plies", 0, "--workers", 1).exit_code == 0

    return add


def test_a_note_typed_while_a_step_loads_is_on_that_step(page, add):
    add(BLUNDERS)
    page.goto("/#review?match=1")
    idle(page)
    held = []
    page.route("**/review/step", lambda route: held.append(route))
    with page.expect_request("**/review/step"):
        page.click("[data-go=forward]")
    page.locator("#note").press_sequentially("Too deep")
    expect(page.locator("#note-status")).to_have_text("Saved.")
    held[0].continue_()
    expect(page.locator("#review-answer h2")).to_contain_text("42")
    expect(page.locator("#note")).to_have_value("Too deep")
    assert [(row["player"], row["dice"], row["note"]) for row in run_json("library", "notes")] == [
        ("Bob", "42", "Too deep")
    ]


def test_a_step_while_the_server_is_down_leaves_the_match_on_the_screen(page, add):
    add(BLUNDERS)
    page.goto("/#review?match=1")
    idle(page)
    page.route("**/api/review/step", lambda route: route.abort(), times=1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#error")).to_contain_text("does not answer")
    expect(page.locator("#step-0")).to_have_attribute("aria-current", "true")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#review-answer h2")).to_contain_text("42")


def test_flip_turns_the_board_while_a_roll_is_shown(page, add):
    add(BLUNDERS)
    page.goto("/#review?match=1")
    page.click("#review-answer .rolls summary")
    with page.expect_response("**/explanation/roll"):
        page.locator("#review-answer .roll-grid button").first.click()
    page.click("#flip")
    expect(page.locator("#review-answer .roll-grid [aria-pressed=true]")).to_have_count(0)


def test_notes_are_listed_searched_and_lead_to_their_decisions(page, add):
    add(BLUNDERS)
    run("library", "note", "1/1/1", "Make the <b>five</b> point")
    run("library", "note", "1/1/3", "Trop PROFOND, déjà")
    assert [row["move"] for row in run_json("library", "notes", "--search", "DÉJÀ profond")] == [3]
    page.set_viewport_size(PHONE)
    page.goto("/#library")
    page.press("#notes summary", "Enter")
    expect(page.locator("#notes li")).to_contain_text(["<b>five</b>", "Trop"])
    assert fits_sideways(page)
    page.fill("#notes input", "nothing")
    expect(page.locator("#notes [role=status]")).to_have_text("No note has those words.")
    page.fill("#notes input", "profond")
    page.click("#notes li a")
    expect(page.locator("#review-answer h2")).to_contain_text("65")
    expect(page.locator("#note")).to_have_value("Trop PROFOND, déjà")


def test_part_of_a_pr_is_called_so_and_review_keeps_the_player(page, add):
    add(BLUNDERS)
    names = page.locator("#totals dt")
    for query, first in (("size=0.08", "Part of PR"), ("type=wrong pass", "Part of PR"), ("type=checker", "PR")):
        page.goto(f"/#progress?player=Ann&{query}")
        expect(names.first).to_have_text(first)
        expect(page.locator("#charts h2").first).to_have_text(f"{first} over time")
    for player, seat in (("Ann", "0"), ("Bob", "1")):
        page.goto(f"/#progress?player={player}")
        expect(page.locator("#progress [name=player]")).to_have_value(player)
        page.locator("#worst a").first.click()
        expect(page.locator("#whose")).to_have_value(seat)
        assert f"player={player}" in page.get_attribute("#review-quiz", "href")


def test_a_quiz_is_made_again_with_another_number_of_problems(page, client, add):
    add(BLUNDERS)
    page.goto("/quiz.html?player=Ann")
    expect(page.locator("#problems article")).to_have_count(3)
    page.fill("#recount [name=top]", "2")
    page.keyboard.press("Enter")
    expect(page.locator("#problems article")).to_have_count(2)
    assert "player=Ann" in page.url and "of 3" in page.inner_text("#recount")
    page.emulate_media(media="print")
    expect(page.locator("#recount")).to_be_hidden()
    assert "cannot be read" in page.request.get("/quiz.html?top=0").text()


def test_a_match_without_moves_is_named_by_its_line_and_costs_no_other(page, tmp_path):
    empty = mat(["|Wins 1 point"], names=("Cy", "Di"))
    text = mat(BLUNDERS) + empty + mat(BLUNDERS[:2], names=("Ed", "Flo"))
    line = text.splitlines().index(" Cy : 0                    Di : 0")
    (tmp_path / "three.mat").write_text(text)
    (tmp_path / "none.mat").write_text(empty)
    page.goto("/#library")
    page.set_input_files("#files", [tmp_path / "three.mat", tmp_path / "none.mat"])
    expect(page.locator("#uploads li:not(.bad)")).to_contain_text("three.mat: 2 added, 1 left out")
    expect(page.locator("#uploads li:not(.bad)")).to_contain_text(f"Line {line}: this match is left out")
    expect(page.locator("#uploads li.bad")).to_contain_text("line 3: the match has no moves")
    assert f"three.mat:{line}: this match is left out" in run("library", "add", tmp_path / "three.mat").stderr


def test_drill_follows_the_library(page, client, add):
    page.goto("/#drill")
    expect(page.locator("#drill-title")).to_have_text("Nothing to drill")
    add(BLUNDERS)
    expect(page.locator("#drill-title")).to_have_text("What would you do?")
    expect(page.locator("#drill [name=player] option")).to_have_count(2)
    stale = client.post("/api/drill/answer", {"match": 1, "step": 0, "position": "XGID=another"})
    assert "library has changed" in stale.json["error"]
    run("library", "delete", 1)
    expect(page.locator("#drill-title")).to_have_text("Nothing to drill")


def test_a_mistaken_resignation_leads_to_its_review_and_not_to_a_drill(page, add):
    add(["31: 8/5 6/5|42: 8/4 6/4", "|Wins 1 point"])
    page.goto("/#progress?player=Ann")
    expect(page.locator("#worst tr")).to_have_count(1)
    expect(page.locator("#kinds >> text=Drill")).to_have_count(0)
    expect(page.locator("#progress-quiz")).to_be_hidden()
    page.click("#worst a")
    expect(page.locator("#review-answer h2")).to_contain_text("Resign a single game")
    expect(page.locator("#review-answer [data-part=detail]")).to_contain_text("you still win")
    page.click("#review-study")
    expect(page.locator("#study-answer h2")).to_contain_text("double")
