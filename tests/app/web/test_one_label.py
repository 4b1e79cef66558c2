"""Review, Drill and Study never show two figures for one play under one label."""

import pytest
from match_files import mat
from servers import serving
from support import FIXTURES, wait_until

from barpoint.analysis.library.database import Library
from barpoint.analysis.review_plan import USUAL_PLAN
from barpoint.app.web.routes import page_runner
from barpoint.engine.engine import Engine


def reviewed(client, content):
    client.post("/api/library/add", data=content)
    steps = wait_until(lambda: client.post("/api/review", {"match": 1}).json.get("steps"))
    return {step["step"]: shown(client, step["step"]) for step in steps}


def shown(client, step):
    return client.post("/api/review/step", {"match": 1, "step": step, "viewer": True}).json


def figures(answer):
    return {(row["label"], row["basis"]): row["equity"] for row in answer["choices"] if row["is_play"]}


@pytest.fixture
def client(engine, library_path):
    with serving(page_runner(engine, Library(library_path), USUAL_PLAN)) as client:
        yield client


def test_a_label_in_review_has_the_figure_that_study_gives_it(client):
    steps = reviewed(client, (FIXTURES / "short.mat").read_bytes())
    labels = set()
    for step in steps.values():
        in_review, in_study = figures(step), figures(client.job(position=step["position"], effort="2-ply")["answer"])
        labels |= {label for _, label in in_review}
        for key in in_review.keys() & in_study.keys():
            assert in_review[key] == pytest.approx(in_study[key], abs=1e-4), step["position"]
    assert {"2-ply", "rechecked"} <= labels


def test_a_drill_judges_a_listed_play_as_the_review_does(client):
    step = reviewed(client, mat(["21: 6/3|42: 8/4 6/4"]))[0]
    second = step["choices"][1]
    assert second["basis"] != "0-ply"
    answer = client.post("/api/drill/answer", {"match": 1, "step": 0, "moves": second["label"].split(), "act": "play"})
    assert figures(answer.json).items() <= figures(step).items() and answer.json["title"] == f"21: {second['label']}"


def test_an_analysis_by_other_weights_says_so(client, library_path):
    assert "other weights" not in reviewed(client, mat(["21: 6/3|42: 8/4 6/4"]))[0]["detail"]
    with serving(page_runner(Engine(FIXTURES / "format-1.safetensors"), Library(library_path), USUAL_PLAN)) as other:
        assert "other weights" in shown(other, 0)["detail"]
