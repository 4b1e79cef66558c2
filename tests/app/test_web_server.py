import random

import pytest
from support import START

from barpoint.app.web.server import LARGEST_REQUEST, create_app

NEW_GAME = {"format_version": 1, "length": 3, "plies": 0, "events": [], "moves": []}
HOLDING_31 = NEW_GAME | {"events": ["open 1 31"]}


@pytest.fixture
def client(engine):
    return create_app(engine, random.Random(1)).test_client()


@pytest.mark.parametrize(
    ("request_options", "status"),
    [
        ({"headers": {"Host": "elsewhere.example"}, "json": {}}, 400),
        ({"headers": {"Origin": "http://elsewhere.example"}, "json": {}}, 403),
        ({"headers": {"Origin": "http://localhost:1"}, "json": {}}, 403),
        ({"data": "{}"}, 415),
        ({"json": {"position": "x" * LARGEST_REQUEST}}, 413),
        ({"data": "[" * 100_000, "content_type": "application/json"}, 400),
        ({"data": "{", "content_type": "application/json"}, 400),
        ({"json": []}, 400),
        ({"json": {"position": START, "plies": 4}}, 400),
        ({"json": {"position": "nonsense", "plies": 0}}, 400),
        ({"json": {"position": START, "plies": 0, "changes": {"cube": "big"}}}, 400),
        ({"json": {"position": START, "plies": 0, "changes": {"cube": -2, "owner": "me"}}}, 400),
    ],
)
def test_bad_requests_get_a_json_error(client, request_options, status):
    response = client.post("/api/study", **request_options)
    assert response.status_code == status and response.json["error"]


def test_another_host_is_refused_even_for_a_good_request(client):
    good = {"position": START, "plies": 0}
    assert client.post("/api/study", json=good).status_code == 200
    assert client.post("/api/study", json=good, headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize(
    "body",
    [
        {"game": HOLDING_31, "action": "move", "move": "24/13"},
        {"game": HOLDING_31, "action": "play"},
        {"game": HOLDING_31, "action": "double"},
        {"game": HOLDING_31, "action": "engine"},
        {"game": HOLDING_31, "action": "next"},
        {"game": NEW_GAME | {"events": ["open 1 31", f"play {START}"]}, "action": "look"},
        {"game": NEW_GAME | {"events": [["take"]]}, "action": "look"},
        {"game": NEW_GAME | {"format_version": 2}, "action": "look"},
    ],
)
def test_the_rules_are_enforced_by_the_server(client, body):
    response = client.post("/api/play", json=body)
    assert response.status_code == 400 and response.json["error"]


def test_the_tutor_flags_a_mistake_without_playing_it(client):
    def confirm(*moves):
        body = {"game": HOLDING_31 | {"moves": list(moves)}, "action": "play", "tutor": True}
        return client.post("/api/play", json=body).json

    flagged = confirm("6/2")
    assert flagged["view"]["tutor"] == {"played": "6/2", "best": "8/5 6/5"} and len(flagged["game"]["events"]) == 1
    assert confirm("8/5", "6/5")["view"]["engine_to_act"]
