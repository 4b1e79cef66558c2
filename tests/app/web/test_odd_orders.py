"""The library's screens and Play, when matches wait, are damaged, or are deleted elsewhere."""

import json
import re
import time
from datetime import date

import pytest
from match_files import annotated_xg, mat, only_match, random_match
from pages import ON_ROLL, PHONE, fits_sideways, idle, resume, saved
from playwright.sync_api import expect
from support import FIXTURES, run, run_json, wait_until

from barpoint.analysis.library.adding import add_match
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.app.web.downloads import played_match

QUICK = ("--plies", 0, "--workers", 1)
RESIGNED = ("open 0 31", "play sGfwATDgc/ABMA", "resign 1")


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture
def held_back(monkeypatch):
    """Holds the match that is being analysed. No analysis ends until this list is emptied."""
    steps, analyse = [None], LibraryAnalyser.analyse

    def slowly(self, match_id):
        while steps:
            steps[-1:] = [match_id] if steps else []
            time.sleep(0.02)
            yield 0.5
        yield from analyse(self, match_id)

    monkeypatch.setattr(LibraryAnalyser, "analyse", slowly)
    return steps


def play(client, game, action, **details):
    return client.post("/api/play", {"game": game, "action": action} | details).json


def resign_and_keep(client, answer):
    while answer["view"]["automatic"] == "engine" or not answer["view"]["log"]:
        view = answer["view"]
        action = view["automatic"] or ("move" if view["moves"] else "play")
        answer = play(client, answer["game"], action, move="{}/{}".format(*(view["moves"] or [(0, 0)])[0]))
    return play(client, play(client, answer["game"], "resign", size=3)["game"], "keep")


def test_review_shows_what_came_with_the_file(page, tmp_path):
    (tmp_path / "a.xg").write_bytes(annotated_xg())
    run("library", "add", tmp_path / "a.xg", *QUICK)
    page.set_viewport_size(PHONE)
    page.goto("/#review?match=1")
    expect(page.locator("#note")).to_have_value(re.compile(r"<b>\[too] deep"))
    expect(page.locator("#review-comment")).to_have_text("The final.")
    page.click("#review-answer >> text=eXtreme Gammon (XG rollout, 5,184 trials): it loses 0.346")
    expect(page.locator("#review-answer .stored")).to_contain_text("truncated at 9")
    assert fits_sideways(page)
    page.click("[data-go=forward]")
    expect(page.locator("#review-answer .stored >> text=Double, take")).to_be_visible()


def test_screens_say_what_waits_and_fill_in_by_themselves(page, library, held_back):
    add_match(library, only_match(mat(["31: 6/2|", "Wins 1 point|"])).match, "")
    for screen, shown in (("progress", "#worst a"), ("drill", "#drill-board svg")):
        page.goto(f"/#{screen}")
        expect(page.locator(f"#{screen}-waiting")).to_contain_text("1 match is left out")
        expect(page.locator(shown)).to_have_count(0)
    held_back.clear()
    expect(page.locator("#drill-board svg").first).to_be_visible()
    page.goto("/#progress?player=Ann")
    expect(page.locator("#progress-waiting")).to_be_hidden()
    expect(page.locator("#totals dd").nth(2)).to_have_text("\u2013")
    page.click("#kinds a >> nth=0")
    page.click("#worst >> text=31: 6/2")
    expect(page.locator("#review-answer h2")).to_have_text("31: 6/2")


def test_an_opened_match_goes_to_the_head_of_the_queue(client, library, held_back):
    for seed in range(3):
        add_match(library, random_match(seed, 1), "")
    client.post("/api/progress", {})
    wait_until(lambda: held_back[-1] == 3)
    client.post("/api/review", {"match": 1})
    wait_until(lambda: held_back[-1] == 1)
    held_back.clear()
    wait_until(lambda: not client.post("/api/progress", {}).json["waiting"])


def test_damage_is_marked_and_an_unplayed_roll_is_not_called_illegal(page, client, tmp_path):
    (tmp_path / "a.mat").write_text(mat(["31: 8/5 6/5|42:", "Wins 1 point|"], names=("Cy", "Di")))
    run("library", "add", FIXTURES / "damaged-session.mat", tmp_path / "a.mat", *QUICK)
    page.goto("/#library")
    expect(page.locator("#matches .doubtful")).to_have_text("The record is damaged")
    page.goto("/#review?match=1")
    expect(page.locator("#review-damage")).to_contain_text("Game 2: zoe's 52 is illegal")
    assert "52 is illegal" in client.get("/matches/1.html").text
    page.goto("/#review?match=2&step=2")
    expect(page.locator("#review-answer h2")).to_have_text("42: not played")


def test_an_upload_gets_one_short_answer_without_the_command_lines_options(client):
    error = client.post("/api/library/add?name=a", data="Backgammonisfun\n" * 30).json["error"]
    notes = client.post("/api/library/add?name=a", data=mat(["31: 8/5 6/5|", "Wins 1 point|"])).json["notes"]
    assert "no match" in error and len(error) < 100 and notes and "--" not in "".join(notes)


def test_an_answer_that_comes_just_as_the_user_leaves_a_screen_does_not_bring_it_back(page):
    page.goto("/#study")
    idle(page)
    page.evaluate("location.hash = '#progress'; history.replaceState(null, '', '#study')")
    expect(page.locator("#progress")).to_be_visible()
    assert "#progress" in page.url


def test_review_remembers_whose_mistakes_and_copes_with_a_deletion(page, client):
    run("library", "add", FIXTURES / "short.mat", *QUICK)
    page.goto("/#review?match=1")
    idle(page)
    page.select_option("#whose", "1")
    page.click("#review-study")
    page.go_back()
    idle(page)
    expect(page.locator("#whose")).to_have_value("1")
    page.goto("/#drill?player=Max Power")
    expect(page.locator("#drill-title")).to_have_text("What would you do?")
    run("library", "delete", 1)
    page.click("#give-up")
    page.click("#drill-buttons >> text=Next")
    expect(page.locator("#drill-title")).to_have_text("Nothing to drill")
    page.goto("/#review?match=1")
    expect(page.locator("#review-waiting")).to_contain_text("the library has no match 1")
    page.goto("/matches/1.html")
    page.click("text=Go to the library")


def test_players_who_met_are_joined_only_after_a_question_and_old_names_are_found(page):
    run("library", "add", FIXTURES / "short.mat", *QUICK)
    page.goto("/#library")
    page.select_option("#names [name=other]", "Zoë 1")
    page.once("dialog", lambda dialog: dialog.accept() if "have played each other" in dialog.message else None)
    with page.expect_event("dialog"):
        page.click("#names >> text=Join")
    expect(page.locator("#names li")).to_contain_text("Zoë 1 counts as Max Power")
    page.fill("#search", "zoë")
    expect(page.locator("#matches h2")).to_have_text("1 match")


def test_each_entry_of_a_session_has_its_own_points_and_stays_deleted(client):
    answer = play(client, saved(*RESIGNED), "keep")
    answer = resign_and_keep(client, play(client, answer["game"], "new", opponent=25))
    assert [(row["score0"], row["games"]) for row in run_json("library", "list")] == [(3, 1), (1, 1)]
    assert "Beginner" in answer["view"]["stakes"] and "4 barpoint" in answer["view"]["score"]
    run("library", "delete", 2)
    for _ in range(2):
        answer = resign_and_keep(client, play(client, answer["game"], "next"))
    assert [(row["score0"], row["games"]) for row in run_json("library", "list")] == [(6, 2), (1, 1)]


@pytest.mark.parametrize(("length", "entries"), [(0, [(2, 1), (1, 1)]), (9, [(3, 1)])])
def test_games_that_are_played_later_have_their_own_day(client, length, entries):
    answer = play(client, saved(*RESIGNED, format_version=3, length=length, begun="2026-01-01", opponent=25), "keep")
    for _ in range(2):
        answer = resign_and_keep(client, play(client, answer["game"], "next"))
    assert [(row["games"], row["copies"]) for row in run_json("library", "list")] == entries
    wait_until(lambda: not client.post("/api/progress", {}).json["waiting"])
    days = [row["date"] for row in run_json("library", "stats", "--player", "barpoint", "--by", "date")]
    assert days == ["2026-01-01", date.today().isoformat()]
    assert "2026.01.01" in played_match(answer["game"])[1]


def test_review_says_how_the_copies_differ_and_changes_between_them(page, tmp_path):
    rows = ["31: 8/5 6/5|42: 8/4 6/4", "Doubles => 2|Drops", "Wins 1 point|"]
    (tmp_path / "a.mat").write_text(mat(rows))
    (tmp_path / "b.mat").write_text(mat(rows, [(1, 0), "61: 13/7 8/7|21: 13/10", "Wins 1 point|"]))
    run("library", "add", tmp_path / "a.mat", tmp_path / "b.mat", *QUICK)
    run("library", "note", "1/2/1", "In the second game")
    page.goto("/#review?match=1")
    page.click("text=This match has 2 copies")
    expect(page.locator("#review-copies li").first).to_contain_text("It lacks game 2")
    page.get_by_label("Use: copy 1").click()
    expect(page.locator("#review-copies li").last).to_contain_text("move 1: In the second game")
    expect(page.locator("#steps th")).to_have_count(1)

    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    page.get_by_label("Split off: copy 1").click()
    expect(page.locator("#steps th")).to_have_count(2)
    expect(page.locator("#review-split a")).to_be_focused()
    page.goto("/#library")
    page.locator("#matches [title=Delete]").last.click()
    expect(page.locator("#matches h2")).to_have_text("1 match")
    assert asked[-1].endswith("with its analysis and 1 note?")


def test_a_library_that_cannot_be_opened_holds_up_no_game_and_loses_none(client, library_path):
    library_path.parent.mkdir()
    library_path.write_text("not a database, by any means")
    answer = play(client, saved(*RESIGNED), "new", length=3, opponent="0-ply")
    assert answer["view"]["has_unkept"] and answer["view"]["stakes"].startswith("Match to 3")
    library_path.unlink()
    assert not play(client, answer["game"], "look")["view"]["has_unkept"]
    assert [row["length"] for row in run_json("library", "list")] == [0]


def test_a_game_saved_in_format_2_goes_on(client):
    game = {"length": 0, "opponent": 7, "score": [2, 1], "events": ON_ROLL, "moves": [], "begun": "2026-01-01"}
    answer = play(client, json.dumps(game | {"games_kept": 0, "kept_as": None, "format_version": 2}), "look")
    assert (answer["view"]["score"], answer["view"]["buttons"][0]) == ("You 1 \u2013 2 barpoint", ["roll", "Roll"])


def test_play_says_what_resigning_costs_and_that_the_tutor_thinks(page):
    resume(page, *ON_ROLL, length=3)
    page.click("#resign")
    costs = ["A single game: 1 point", "A gammon: 2 points", "A backgammon: 3 points, and the match", "Play on"]
    expect(page.locator("#resignation button")).to_have_text(costs)
    page.keyboard.press("Escape")
    page.check("#tutor")
    page.route("**/api/play", lambda route: None)
    page.click("#buttons >> text=Double")
    expect(page.locator("#status")).to_contain_text("tutor is thinking")
    page.unroute_all(behavior="ignoreErrors")


def test_large_text_fits_a_phone(page):
    run("library", "add", FIXTURES / "short.mat", *QUICK)
    page.set_viewport_size(PHONE)
    for screen, seen in (
        ("play", "#play-board svg"),
        ("study", "#study-answer tr"),
        ("library", "#matches a"),
        ("drill", "#drill-board svg"),
        ("progress", "#worst a"),
        ("review?match=1", "#review-board svg"),
    ):
        page.goto(f"/#{screen}")
        expect(page.locator(seen).first).to_be_visible()
        page.add_style_tag(content="html { font-size: 26px; }")
        assert fits_sideways(page), screen
    assert page.evaluate(
        "document.querySelector('header').scrollHeight <= document.querySelector('header').clientHeight"
    )
