"""The same question gets the same answer from the argument, the pipe, Python, HTTP, the page and the shell."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import serving
from support import FIXTURES, played_positions, run_json, shell_script, wait_until

from barpoint import api
from barpoint.analysis.library.database import Library
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.web import study_jobs
from barpoint.app.web.routes import page_runner
from barpoint.engine.effort import at_plies
from barpoint.engine.queries import USUAL_TOP
from barpoint.engine.rules.position import Decision
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.rollout_settings import RolloutSettings

PLAYED = played_positions()
UNROLLED = [each for position in PLAYED if (each := replace(position, dice=None)).decision == Decision.DOUBLE]
ROLLED = st.sampled_from([position for position in PLAYED if len(api.legal_plays(position)) > 1])
CUBES = st.builds(replace, st.sampled_from(UNROLLED), beavers=st.booleans())
SHELL_PLAY = re.compile(r"\d\. Cubeful \d-ply +(.+?) +Eq\.: +([-+\d.]+)")
SHELL_CUBE = re.compile(r"\d\. (No double|Double, take) +([-+\d.]+)")


@pytest.fixture
def client(engine, library_path):
    with serving(page_runner(engine, Library(library_path), ReviewPlan(at_plies(1)))) as client:
        yield client


def of_json(reply):
    if "cube" in reply:
        return [("No double", reply["cube"]["no_double"]), ("Double, take", reply["cube"]["double_take"])]
    return [(play["move"], play["equity"]) for play in reply["plays"]]


def of_page(answer):
    rows = [(row["label"], row["equity"]) for row in answer["choices"]]
    return rows if answer["choices"][0]["is_play"] else rows[:2]


def in_shell(position, *commands):
    return shell_script(["set player 0 human", "set output digits 6", f"set xgid {xgid(position)}", *commands])


def assert_all_agree(answers):
    (_, first), *others = answers.items()
    assert first
    for way, answer in others:
        assert answer == [(label, pytest.approx(equity, abs=2e-5)) for label, equity in first], way


@settings(max_examples=30)
@given(position=ROLLED | CUBES, plies=st.integers(0, 2), top=st.just(USUAL_TOP) | st.integers(1, 8))
def test_hints(engine, client, position, plies, top):
    text, options = xgid(position), ["--plies", plies, "--top", top]
    request = {"position": text, "plies": plies, "top": top}
    depths = [f"set evaluation {kind} evaluation plies {plies}" for kind in ("chequerplay", "cubedecision")]
    output = in_shell(position, *depths, f"hint {top}")
    rows = SHELL_PLAY.findall(output) or sorted(SHELL_CUBE.findall(output), reverse=True)
    answers = {
        "argument": of_json(*run_json("hint", text, *options)),
        "pipe": of_json(*run_json("hint", *options, stdin=text)),
        "request": of_json(*run_json("hint", stdin=json.dumps(request))),
        "Python": of_json(api.hint_object(api.Engine(engine.weights).hint(text, plies, top))),
        "HTTP": of_json(client.post("/v1/hint", request).json),
        "shell": [(label, float(equity)) for label, equity in rows],
    }
    if top == USUAL_TOP:
        answers["page"] = of_page(client.job(position=text, effort=f"{plies}-ply")["answer"])
    assert_all_agree(answers)


@settings(max_examples=6)
@given(position=ROLLED | CUBES, seed=st.integers(0, 99))
def test_rollouts(engine, client, monkeypatch, position, seed):
    text, chosen = xgid(position), {"trials": 6, "truncate": 2, "seed": seed}
    request = {"position": text, "rollout": chosen, "top": USUAL_TOP}
    options = [f"--{name}={value}" for name, value in chosen.items()]
    result = api.Engine(engine.weights).rollout(text, top=USUAL_TOP, **chosen)
    monkeypatch.setattr(study_jobs, "_ROLLOUT", RolloutSettings(**chosen))
    answers = {
        "argument": of_json(*run_json("rollout", text, *options, "--top", USUAL_TOP, "--workers", 1)),
        "request": of_json(*run_json("hint", stdin=json.dumps(request))),
        "Python": [(each.name if each.play else each.name.capitalize(), each.equity) for each in result.choices],
        "HTTP": of_json(client.post("/v1/hint", request).json),
        "page": of_page(client.job(position=text, effort="2-ply", job="rollout")["rollout"]),
    }
    assert_all_agree(answers)
    # The shell rolls out only the equity of not doubling, which a free double may lower once the take is known.
    if not position.dice and not position.post_crawford:
        commands = ["trials 6", "truncation enable on", "truncation plies 2", f"seed {seed}"]
        output = in_shell(position, *(f"set rollout {each}" for each in commands), "rollout")
        assert float(re.search(r" CF (\S+)", output)[1]) == pytest.approx(answers["page"][0][1], abs=2e-5)


def test_reviews(engine, client):
    file = FIXTURES / "short.mat"
    report = api.Engine(engine.weights).analyse(*api.read_matches(file), plies=1)
    client.post("/api/library/add", data=file.read_bytes())
    page = wait_until(lambda: client.post("/api/review", {"match": 1}).json.get("players"))
    depths = [f"set analysis {kind} evaluation plies 1" for kind in ("chequerplay", "cubedecision")]
    table = shell_script([*depths, f"import mat {file}", "analyse match", "show statistics match"])
    [uploaded] = client.post("/v1/analyse?plies=1", data=file.read_bytes()).json["matches"]
    ratings = [rating.overall for rating in report.ratings()]

    expected = pytest.approx([each.pr for each in ratings], abs=0.002)
    for players in (run_json("analyse", file, "--plies", 1)[0]["players"], uploaded["players"], page):
        assert [player["pr"] for player in players] == expected
    totals = re.findall(r"Error total EMG \S+ +(\S+) \(.*?\) +(\S+)", table)[-1]
    assert [-float(total) for total in totals] == pytest.approx([each.loss for each in ratings], abs=0.001)


@pytest.mark.parametrize("job", ["scores", "rolls"])
@pytest.mark.parametrize("effort", ["0-ply", "deep"])
def test_a_cell_of_a_table_is_the_answer_to_its_own_position(client, job, effort):
    text = "XGID=---CbDB-BB--b-b---Baacbb--:0:0:1:53:0:0:3:0:10"
    figure = client.job(position=text, effort=effort, job=job)["figure"]
    cells = {cell["position"]: cell for row in figure["rows"] for cell in row["cells"] if cell}
    for position, cell in cells.items():
        [(move, equity), *_] = of_page(client.job(position=position, effort=figure["effort"])["answer"])
        assert cell["title"] == move and (job == "scores" or cell["text"] == f"{equity:+z.2f}")


def test_tables_of_the_command_line_have_each_positions_own_hint():
    text = "XGID=---CbDB-BB--b-b---Baacbb--:0:0:1:53:0:0:3:0:10"
    for cell in run_json("hint", text, "--scores", 3):
        assert_all_agree({"cell": of_json(cell), "alone": of_json(*run_json("hint", cell["id"]))})
    for roll in run_json("show", text, "--plies", 1)[0]["rolls"]:
        alone = of_json(*run_json("hint", text, roll["dice"], "--plies", 1))
        assert_all_agree({"cell": [(roll["move"], roll["equity"])], "alone": alone[:1]})


@pytest.mark.parametrize("stakes", ["0:0:3:0", "1:3:0:7"], ids=["money", "match"])
def test_the_rolls_after_a_double_average_to_the_takers_equity(client, stakes):
    doubled = f"XGID=--ABCDC-B---------bbcdbb--:0:0:1:D:{stakes}:10"
    figure = client.job(position=doubled, effort="0-ply", job="rolls")["figure"]
    [(label, take), *_] = of_page(client.job(position=doubled, effort="1-ply")["answer"])
    cells = [float(cell["text"]) for row in figure["rows"] for cell in row["cells"]]
    assert label == "Take" and "taker's" in figure["title"] and abs(take) > 0.2
    assert sum(cells) / 36 == pytest.approx(take, abs=0.01)
