import asyncio
import io
import json
import re
import threading
import urllib.request
from contextlib import asynccontextmanager

import aiohttp
import msgspec
import pytest
from aiohttp import web
from support import FIXTURES, RACE, START, ask_to_end, run, run_json, started

from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.rollouts.output import RolloutReply
from barpoint.app.service import routes
from barpoint.app.service.application import Access, make_runner
from barpoint.app.service.limits import Limits
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.output.replies import ErrorReply, HintReply
from barpoint.protocol.pipe.requests import Defaults

ASKED = {"position": START, "dice": "31"}
SLOW = {"position": RACE, "rollout": True}


@pytest.fixture
def talk(engine):
    """Runs a conversation with a server of its own."""

    @asynccontextmanager
    async def session(origins, limits):
        runner = make_runner(
            Access(origins),
            [routes.Service(engine, Defaults(effort=at_plies(0)), ReviewPlan(at_plies(0)), limits).mount],
        )
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        try:
            async with aiohttp.ClientSession(f"http://127.0.0.1:{runner.addresses[0][1]}") as client:
                yield client
        finally:
            await runner.cleanup()

    async def converse(conversation, origins, limits):
        async with asyncio.timeout(60), session(origins, limits) as client:
            return await conversation(client)

    return lambda conversation, origins=(), **limits: asyncio.run(converse(conversation, origins, Limits(**limits)))


@pytest.fixture
def endless_rollouts(monkeypatch):
    def roll_out(*_):
        while not threading.Event().wait(0.005):
            yield

    monkeypatch.setattr("barpoint.analysis.requests.answering.roll_out", roll_out)
    monkeypatch.setattr("barpoint.analysis.requests.answering.rollout_object", lambda _: {})


async def post(client, body=None, path="/v1/hint", **options):
    async with client.post(path, json=body, **options) as response:
        return response.status, await response.json()


async def health_once(client, condition):
    while not condition(health := await (await client.get("/v1/health")).json()):
        await asyncio.sleep(0.01)
    return health


def test_replies_are_the_pipes_and_fit_their_description(talk):
    requests = [ASKED | {"request": "a", "away": "3-5", "play": ["24/20"]}, {"position": RACE, "away": "3-3"}]
    requests += [ASKED | {"rollout": {"trials": 2, "truncate": 1}}, {"request": 4, "position": "?"}]
    lines = run_json("hint", "--plies", 0, stdin="\n".join(map(json.dumps, requests)))
    expected = [{name: value for name, value in line.items() if name != "line"} for line in lines]

    async def conversation(client):
        assert await post(client, requests) == (200, expected)
        assert await post(client, []) == (200, [])
        assert [await post(client, each) for each in requests] == list(zip([200, 200, 200, 400], expected, strict=True))
        assert await post(client, data=json.dumps(requests[0]).encode("utf-16")) == (200, expected[0])
        return await (await client.get("/v1/openapi.json")).text()

    text = talk(conversation)
    assert set(re.findall(r"#/components/schemas/(\w+)", text)) <= json.loads(text)["components"]["schemas"].keys()
    # A field that a type does not have would be dropped.
    assert msgspec.convert(expected, tuple[HintReply, HintReply, RolloutReply, ErrorReply]) == tuple(expected)


def test_a_match_is_analysed_from_a_body_or_a_form(talk):
    content = (FIXTURES / "short.mat").read_bytes()
    [expected] = run_json("analyse", FIXTURES / "short.mat", "--plies", 0)
    form = aiohttp.FormData()
    form.add_field("file", content, filename="short.mat")

    async def conversation(client):
        for name, data in (("upload", content), ("short.mat", form)):
            assert await post(client, path="/v1/analyse?plies=0", data=data) == (
                200,
                {"matches": [expected | {"file": name}]},
            )
        assert (await post(client, path="/v1/analyse?effort=deepest", data=content))[0] == 413

    talk(conversation, work=5)


def test_what_is_wrong_or_too_much_is_refused_with_the_reason(talk):
    async def endless():
        for _ in range(20):
            yield b" " * 100_000

    broken_form = {"Content-Type": "multipart/form-data; boundary=x"}
    cases = [
        (400, "JSON", {"data": b"{position"}),
        (400, "truncated", {"data": b""}),
        (400, "nested", {"data": b"[" * 100_000}),
        (400, "object", {"body": "text"}),
        (413, "1 MB", {"data": io.BytesIO(b" " * 1_000_001)}),
        (413, "1 MB", {"data": endless()}),
        (413, "1,000 requests", {"body": [ASKED] * 1001}),
        (413, "10,000 positions", {"body": [ASKED | {"scores": 25}] * 17}),
        (413, "too many plays", {"body": [ASKED | {"dice": "11", "top": 0, "scores": 25}] * 4}),
        (413, "50,000 plays", {"body": [ASKED | {"dice": "11", "top": 20, "scores": 25}] * 15}),
        (413, "50,000 plays", {"body": [ASKED | {"dice": "22", "legal": True}] * 700}),
        (413, "20,000 decisions", {"path": "/v1/analyse", "data": " 1 point match\n Game 1\n" + "1) 31: \n" * 30_000}),
        (413, "CPU seconds", {"body": ASKED | {"rollout": {"trials": 10**6}}}),
        (403, "--origin", {"body": ASKED, "headers": {"Origin": "https://elsewhere.example"}}),
        (404, "openapi", {"path": "/v2/hint"}),
        (400, "depth", {"path": "/v1/analyse?depth=1"}),
        (400, "not a match", {"path": "/v1/analyse", "data": START}),
        (400, "form", {"path": "/v1/analyse", "data": b"nothing", "headers": broken_form}),
    ]

    async def conversation(client):
        for status, words, options in cases:
            found, reply = await post(client, **options)
            assert found == status and words in reply["error"], words
        async with client.options("/v1/hint", headers={"Origin": "https://site.example"}) as response:
            assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (204, "https://site.example")

    talk(conversation, origins=["https://site.example/"])


def test_waiting_clients_share_a_batch_and_a_full_queue_is_refused(talk, engine, positions, monkeypatch):
    gate, search = threading.Event(), Engine.search
    monkeypatch.setattr(Engine, "search", lambda *arguments: gate.wait(60) and search(*arguments))
    ids = list(map(gnubg_id, positions[:33]))

    async def conversation(client):
        calls = [asyncio.create_task(post(client, {"position": text})) for text in ids]
        await health_once(client, lambda health: health["quick"]["waiting"] == len(ids))
        status, refusal = await post(client, ASKED | {"request": "late"})
        gate.set()
        assert (status, refusal["request"]) == (503, "late")
        assert [reply["id"] for _, reply in await asyncio.gather(*calls)] == ids
        assert (await health_once(client, bool))["quick"]["batches"] <= 2

    talk(conversation, queue=len(ids))


def test_slow_work_holds_up_nothing_quick_and_stops_when_its_client_goes(talk, endless_rollouts):
    async def conversation(client):
        slow = asyncio.create_task(post(client, SLOW))
        await health_once(client, lambda health: health["slow"]["steps"] > 1)
        assert [(await post(client, each))[0] for each in (ASKED, SLOW)] == [200, 503]
        slow.cancel()
        steps = (await health_once(client, lambda health: not health["slow"]["waiting"]))["slow"]["steps"]
        await asyncio.sleep(0.1)
        assert (await health_once(client, bool))["slow"]["steps"] <= steps + 1

    talk(conversation, slow_queue=1)


def test_work_is_given_up_at_the_time_limit(talk, endless_rollouts):
    status, reply = talk(lambda client: post(client, SLOW), timeout=0.05)
    assert status == 503 and "time limit" in reply["error"]


def test_the_command_listens_on_loopback_and_ends_quietly():
    with started("serve", "--port", 0, "--plies", 0) as process:
        address, port = re.search(r"(http://127\.0\.0\.1:(\d+))", process.stderr.readline()).groups()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert json.load(opener.open(f"{address}/v1/hint", json.dumps(ASKED).encode()))["plies"] == 0
        assert "cannot listen" in run("serve", "--port", port).stderr
        ask_to_end(process)
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_the_benchmark_runs():
    [result] = run_json("bench", "http", "--positions", 8, "--clients", 4, "--rounds", 2, "--plies", 0)
    assert result["share"] > 0 and all(each["server_megabytes"] > 10 for each in result["rounds"])
