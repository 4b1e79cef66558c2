"""What the search does on fixed positions, in a form that shows any change."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from barpoint.analysis.rollouts.output import rollout_object
from barpoint.analysis.rollouts.rollout import roll_out
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.output.hint_json import hint_objects
from barpoint.protocol.rollout_settings import RolloutSettings

# Plays and cube actions, for money and in matches, from the opening to the bear-off. Deep efforts get the first few.
_POSITIONS = (
    "4HPwATDgc/ABMA 21",
    "220jIAB/t4ABAA:UQmgAAAACAAE",
    "XGID=--AaCCBBBB--------bcbabbb-:0:0:1:52:0:0:3:0:10",
    "2HtmBAC492wAAA",
    "4HPwATDgc/ABMA 33",
    "cHPwgCHgu4MBJA:QQkAAAAAAAAE 64",
    "XGID=-CBBBBBb-b--------Babcbba-:0:0:1:45:3:2:0:5:10",
    "XGID=-b----E-C---eE---b-db---B-:0:0:1:00:4:6:0:7:10",
    "XGID=a---------------BBBCCC-gg-:1:1:1:11:0:0:0:0:10",
    "2HtmBAC492wAAA 42",
    "XGID=--BBB-B-------------cbbb--:0:0:1:00:2:1:0:5:10",
    "XGID=-AB-BA---------------bab--:1:1:1:31:0:0:0:0:10",
)
_POSITIONS_BY_EFFORT = {"0-ply": 12, "quick": 12, "1-ply": 12, "2-ply": 12, "3-ply": 4, "deep": 4}
_ROLLOUT = RolloutSettings(trials=36, truncate=12)


class Fingerprint(NamedTuple):
    search: str
    replies: str  # a hash of their JSON
    boards: dict[str, int]  # by the role of the network that they went through


def fingerprints(engine: Engine) -> Iterator[Fingerprint]:
    positions = list(map(read_position, _POSITIONS))
    for effort, count in _POSITIONS_BY_EFFORT.items():
        yield _fingerprint(engine, effort, partial(_hints, engine, positions[:count], effort))
    yield _fingerprint(engine, "rollout", partial(_rollouts, engine, positions[:2]))


def _fingerprint(engine: Engine, name: str, search: Callable[[], object]) -> Fingerprint:
    before = Counter(engine.boards_evaluated)
    replies = hashlib.sha256(json.dumps(search()).encode()).hexdigest()[:12]
    return Fingerprint(name, replies, dict(sorted((engine.boards_evaluated - before).items())))


def _hints(engine: Engine, positions: list[Position], effort: str) -> object:
    return hint_objects(engine.hints(positions, top=5, effort=effort))


def _rollouts(engine: Engine, positions: list[Position]) -> object:
    return [rollout_object(list(roll_out(engine, Subject(position), _ROLLOUT, top=2))[-1]) for position in positions]
