import json
import mimetypes
import random
from urllib.parse import urlencode

import pytest
from match_files import only_match
from pages import ON_ROLL, saved
from support import RACE, START, position_with, run_json, wait_until

from barpoint.app.web import play
from barpoint.app.web.routes import LARGEST_REQUEST
from barpoint.app.web.saved_game import SavedGame
from barpoint.engine.rules.game import GameRecord
from barpoint.protocol.files import LARGEST_FILE

HOLDING_31 = saved("open 1 31", length=3)
CRAWFORD = "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:2:6:1:7:10"


def act(client, game, action, **details):
    return client.post("/api/play", {"game": game, "action": action, **details}).json


@pytest.mark.parametrize(
    ("request_options", "status"),
    [
        ({"headers": {"Host": "elsewhere.example"}, "value": {"position": START}}, 400),
        ({"headers": {"Origin": "http://elsewhere.example"}, "value": {}}, 403),
        ({"headers": {"Origin": "http://localhost:1"}, "value": {}}, 403),
        ({"data": "{}"}, 415),
        ({"value": {"position": "x" * LARGEST_REQUEST}}, 413),
        ({"data": "[" * 100_000, "headers": {"Content-Type": "application/json"}}, 400),
        ({"data": "{", "headers": {"Content-Type": "application/json"}}, 400),
        ({"value": []}, 400),
        ({"value": {"position": START, "plies": 4}}, 400),
        ({"value": {"position": "nonsense"}}, 400),
        ({"value": {"position": START, "changes": {"cube": "big"}}}, 400),
        ({"value": {"position": START, "changes": {"cube": -2, "owner": "me"}}}, 400),
        ({"value": {"position": START, "changes": {"length": 40}}}, 400),
    ],
)
def test_bad_requests_get_a_json_error(client, request_options, status):
    assert client.post("/api/study", {"position": START}).status == 200
    response = client.post("/api/study", **request_options)
    assert response.status == status and response.json["error"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("play", {"game": HOLDING_31, "action": "move", "move": "24/13"}),
        ("play", {"game": HOLDING_31, "action": "play"}),
        ("play", {"game": HOLDING_31, "action": "double"}),
        ("play", {"game": HOLDING_31, "action": "engine"}),
        ("play", {"game": HOLDING_31, "action": "next"}),
        ("play", {"game": saved(*ON_ROLL), "action": "move", "move": "24/23"}),
        ("play", {"game": saved("open 1 31", f"play {START}"), "action": "look"}),
        ("play", {"game": saved(["take"]), "action": "look"}),
        ("play", {"game": saved(format_version=5), "action": "look"}),
        ("play", {"game": None, "action": "new", "opponent": 99}),
        ("review", {"match": 10**30}),
        ("review/step", {"match": 1, "step": 0, "viewer": True}),
        ("progress", {"since": "yesterday"}),
        ("library/join", {"name": "Ann", "other": "Bob"}),
    ],
)
def test_the_rules_are_enforced_by_the_server(client, path, body):
    response = client.post(f"/api/{path}", body)
    assert response.status == 400 and response.json["error"]


@pytest.mark.parametrize(("content", "reason"), [(b"", "no "), (bytes(LARGEST_FILE + 1), "10 MB")], ids=range(2))
def test_a_file_that_is_no_match_is_refused_with_the_reason(client, content, reason):
    assert reason in client.post("/api/library/add?name=a", data=content).json["error"]


def test_scripts_are_served_as_scripts_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert client.get("/static/main.js").headers.get_content_type() == "text/javascript"


def test_every_route_has_the_pages_guards(client):
    for path in ("/", "/static/main.js", "/matches/1.sgf", "/v1/health"):
        assert client.get(path, {"Host": "elsewhere.example"}).status == 400
        assert client.get(path, {"Origin": "http://elsewhere.example"}).status == 403
        assert "frame-ancestors 'none'" in client.get(path).headers["Content-Security-Policy"]


def test_a_whole_match_is_played_downloaded_and_kept(client):
    rng, answer = random.Random(1), act(client, None, "new", length=1, opponent=15)
    while (view := answer["view"])["buttons"] != [["new", "New match"]] or view["automatic"]:
        if view["moves"]:
            answer = act(client, answer["game"], "move", move="{}/{}".format(*rng.choice(view["moves"])))
        else:
            answer = act(client, answer["game"], view["automatic"] or view["buttons"][0][0])
    assert "and the match" in view["status"] and "Casual (PR 15)" in view["stakes"]
    downloaded = client.post("/match.mat", data=urlencode({"game": answer["game"]}))
    assert only_match(downloaded.text).problems == []
    assert client.post("/api/library/add", data=downloaded.text).json["outcome"] == "already in the library"
    wait_until(lambda: not client.post("/api/library", {}).json["waiting"])
    assert run_json("library", "stats", "--player", "You")[0]["decisions"] > 5


def test_the_tutor_flags_a_mistake_without_playing_it(client):
    flagged = act(client, saved("open 1 31", moves=["6/2"]), "play", tutor=True)
    tutor = flagged["view"]["tutor"]
    assert (tutor["played"], tutor["best"], flagged["view"]["log"]) == ("6/2", "8/5 6/5", [])
    assert act(client, saved("open 1 31", moves=["8/5", "6/5"]), "play", tutor=True)["view"]["automatic"] == "engine"


def test_a_game_saved_by_the_first_release_goes_on(client):
    answer = act(client, saved("open 1 31", length=5, plies=1, moves=["8/5"]), "look")
    assert answer["view"]["stakes"] == "Match to 5, against 1-ply" and answer["view"]["buttons"] == [["undo", "Undo"]]
    assert json.loads(answer["game"])["format_version"] == 4 and act(client, answer["game"], "look") == answer


def test_a_new_game_keeps_the_one_in_progress_and_replaces_one_that_cannot_be_read(client):
    assert act(client, saved("open 1 31", ON_ROLL[1]), "new")["view"]["log"] == []
    assert act(client, "{damaged", "new")["view"]["log"] == []
    assert [match["games"] for match in run_json("library", "list")] == [1]


def test_a_long_session_carries_its_score_on(client, monkeypatch):
    monkeypatch.setattr(play, "_EVENTS_WORTH_REPLAYING", 3)
    won = saved(*ON_ROLL, "double", "pass")
    assert act(client, won, "look")["view"]["status"] == "barpoint passes. You win 1 point."
    answer = act(client, won, "next")
    assert answer["view"]["score"].startswith("You 1 ") and len(json.loads(answer["game"])["events"]) == 1
    assert act(client, answer["game"], "reset")["view"]["score"].startswith("You 0 ")


@pytest.mark.parametrize(
    ("position", "changes", "ending"),
    [
        (CRAWFORD, {"score": "3-6"}, ":00:3:6:1:7:10"),
        (CRAWFORD, {"score": "3-5"}, ":00:3:5:0:7:10"),
        (CRAWFORD, {"length": 0}, ":00:0:0:2:0:10"),
        (CRAWFORD.replace(":1:7", ":0:7"), {"score": "3-6"}, ":00:3:6:0:7:10"),
        (CRAWFORD.replace(":6:1", ":5:0"), {"score": "2-6"}, ":00:2:6:1:7:10"),
        (f"{START} 31", {"doubled": True}, ":D:0:0:3:0:10"),
        (CRAWFORD.replace("00:2:6:1", "D:0:0:0"), {"doubled": False}, ":00:0:0:0:7:10"),
        (CRAWFORD.replace("00:2:6:1", "D:0:0:0"), {"dice": "31"}, ":31:0:0:0:7:10"),
        (CRAWFORD, {"player": 0}, ":-1:00:2:6:1:7:10"),
    ],
)
def test_a_change_in_study_keeps_the_rest_of_the_question(client, position, changes, ending):
    assert client.post("/api/study", {"position": position, "changes": changes}).json["xgid"].endswith(ending)


@pytest.mark.parametrize(
    ("dice", "labels", "best"),
    [
        ("00", ["No double", "Double, take", "Double, pass", "Double, beaver"], "Double, pass"),
        ("D", ["Take", "Pass", "Beaver"], "Pass"),
    ],
)
@pytest.mark.parametrize("job", ["search", "rollout"])
def test_a_cube_answer_marks_the_right_row(client, dice, labels, best, job):
    # The last roll wins 31 times in 36.
    body = {"position": f"XGID=-----A------------------a-:0:0:1:{dice}:0:0:3:0:10", "effort": "1-ply", "job": job}
    answer = client.job(**body)["answer" if job == "search" else job]
    rows = {row["label"]: row for row in answer["choices"]}
    assert list(rows) == labels and rows[best]["key"] == "best" and answer["seat"] == (dice == "00")
    assert rows[labels[0]]["difference"] == pytest.approx(26 / 36 - 1 if dice == "00" else 1 - 52 / 36, abs=0.01)


def test_a_deep_search_with_nothing_in_doubt_ends_as_finished(client):
    lines = client.post("/api/study/job", {"position": CRAWFORD, "effort": "deep"}).text.splitlines()
    assert "At deep" in json.loads(lines[-1])["answer"]["detail"]


def test_a_resignation_for_too_little_is_turned_down(client, monkeypatch):
    gammoned = position_with({13: 15}, {1: 1})
    monkeypatch.setattr(SavedGame, "following_game", lambda saved: None if saved.match.games else GameRecord(gammoned))
    assert "turns down" in act(client, saved("open 1 21"), "resign", size=1)["view"]["status"]
    assert "You resign" in act(client, saved("open 1 21"), "resign", size=2)["view"]["status"]


def test_a_job_that_cannot_be_done_says_why(client):
    assert "no effort" in client.post("/api/study/job", {"position": RACE, "effort": "9-ply"}).text
