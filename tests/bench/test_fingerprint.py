from support import in_library, run_json

from barpoint.bench.measures.fingerprint import fingerprints
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.libraries import NUMPY
from barpoint.engine.search import shortlist


def test_the_fingerprint_of_every_search_is_the_same_in_numpy_and_on_several_threads(engine):
    printed = run_json("bench", "fingerprint")
    with in_library(NUMPY):
        found = list(fingerprints(Engine(engine.weights, threads=2)))
    assert [each.replies for each in found] == [each["replies"] for each in printed]
    assert len({each.replies for each in found}) == 7 and all(each["boards"]["value"] for each in printed)


def test_it_shows_a_change_to_the_search(engine, monkeypatch):
    before = next(fingerprints(engine))
    monkeypatch.setattr(shortlist, "_ERRORS_FOR_A_LIST", 3)
    assert next(fingerprints(engine)).boards["value"] > before.boards["value"]
