"""The file that rollouts are saved in: their settings, their subjects, and every block of trials played."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.error_model import USUAL_CONTACT_ERROR, USUAL_RACE_ERROR, ErrorModel
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import is_race
from barpoint.engine.rules.position import LARGEST_CUBE, Act, check_score_is_in_table
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.search.posterior import Uncertainty
from barpoint.engine.search.trials import BLOCK
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id, read_match_id, read_position_id
from barpoint.protocol.rollout_settings import RolloutSettings
from barpoint.protocol.saving import begins_with

from .blocks import Span
from .candidates import Block
from .rollout import Rollout
from .subjects import Origin, Subject

# Format 1 has no checksum, and of the uncertainty only the drifts. Its trials were pruned, so none may be added.
FORMAT, FORMAT_VERSION = "barpoint rollouts", 2
LARGEST_FILE = 2 * 10**9

is_saved_rollout = begins_with(f'.{{0,20}}"format": ?"{FORMAT}"'.encode())

_MOST_TIME_SAVING = 0.05  # as a share of all the time
_NUMBER = np.dtype("<f8")
_Natural = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]
_Equities = tuple[Annotated[float, Meta(ge=-1e6, le=1e6)], ...]


class SavedSettings(RolloutSettings, frozen=True, kw_only=True):
    """A rollout's settings, with the options of `barpoint rollout` that say what is rolled out."""

    cubeless: bool
    top: _Positive
    mistakes: _Positive | None


class SavedRollouts(Struct):
    weights: str  # their fingerprint
    settings: SavedSettings
    rollouts: list[Rollout]
    format_version: int = FORMAT_VERSION

    def why_it_cannot_go_on(self, weights: str) -> str | None:
        if self.format_version < FORMAT_VERSION:
            return "was rolled out by an earlier barpoint, whose trials were played differently"
        return "was rolled out with other weights" if self.weights != weights else None

    def check_is_of(self, subjects: list[Subject]) -> None:
        earlier = [rollout.subject for rollout in self.rollouts]
        if [each.position for each in earlier] != [each.position for each in subjects]:
            held = gnubg_id(earlier[0].position) + (" and others" if len(earlier) > 1 else "")
            raise InputError(f"the saved rollout is of something else: {held}; leave POSITION out to go on with that")
        if subjects[0].results and set(subjects[0].results) != set(earlier[0].results):
            raise InputError("the saved rollout is of other plays; leave --play out to go on with those")

    def change_settings(self, settings: SavedSettings) -> None:
        """Call this before any trials are counted."""
        self.settings = settings
        for rollout in self.rollouts:
            rollout.settings = settings

    def encode(self) -> bytes:
        stored = list(map(_stored, self.rollouts))
        file = _RolloutFile(FORMAT, FORMAT_VERSION, self.weights, self.settings, stored)
        file.sha256 = _checksum(msgspec.json.encode(file))
        return msgspec.json.encode(file)


class SaveTimer:
    """Saves come every so many seconds, or more rarely where they are slow."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._next = seconds, 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    @contextmanager
    def saving(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._next = started + max(self._seconds, (time.monotonic() - started) / _MOST_TIME_SAVING)


class _StoredBlock(Struct, array_like=True):
    first: _Natural
    trials: Annotated[int, Meta(ge=1, le=BLOCK)]
    numbers: bytes  # each trial's equity, then the totals of the outcomes and of their products


class _StoredRollout(Struct):
    id: str
    beavers: bool
    cube_limit: Annotated[int, Meta(ge=1, le=LARGEST_CUBE)]
    origin: Origin | None
    act_made: Act | None
    play_made: str | None  # a play is the Position ID of its result
    plays: list[str]
    drifts: _Equities  # these three are by candidate
    blocks: list[list[_StoredBlock]]
    estimates: _Equities = ()
    error_model: ErrorModel = ErrorModel()


class _FileHeader(Struct):
    format: str
    format_version: int


class _RolloutFile(_FileHeader):
    weights: str
    settings: SavedSettings
    rollouts: Annotated[list[_StoredRollout], Meta(min_length=1)]
    sha256: str = ""


def _checksum(text: str | bytes) -> str:
    """A hash of the file's values, which depends neither on their spacing nor on the types that read them."""
    values = msgspec.json.decode(text)
    return hashlib.sha256(msgspec.json.encode([values["weights"], values["settings"], values["rollouts"]])).hexdigest()


def read_rollouts(path: Path) -> SavedRollouts:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE // 10**9} GB")
    return decode_rollouts(path.read_bytes(), str(path))


def decode_rollouts(encoded: bytes, name: str) -> SavedRollouts:
    try:
        content = encoded.decode("utf-8-sig")
        header = msgspec.json.decode(content, type=_FileHeader)
        if header.format == FORMAT and 1 <= header.format_version <= FORMAT_VERSION:
            stored = msgspec.json.decode(content, type=_RolloutFile)
            rollouts = [_restored(each, stored.settings) for each in stored.rollouts]
            if header.format_version > 1 and stored.sha256 != _checksum(content):
                raise InputError("its checksum does not match")
            return SavedRollouts(stored.weights, stored.settings, rollouts, header.format_version)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not a saved rollout: {error}") from error
    raise InputError(
        f"{name} holds {header.format[:40]!r} of format {header.format_version}; "
        f"this barpoint reads {FORMAT!r} of formats 1 to {FORMAT_VERSION}"
    )


def _stored(rollout: Rollout) -> _StoredRollout:
    subject, position, made = rollout.subject, rollout.position, rollout.subject.made
    blocks = [
        [
            _StoredBlock(*span, np.concatenate(block, axis=None, dtype=_NUMBER).tobytes())
            for span, block in played.items()
        ]
        for played in (candidate.played for candidate in rollout.candidates)
    ]
    assert subject.uncertainty
    return _StoredRollout(
        gnubg_id(position),
        position.beavers,
        position.cube_limit,
        subject.origin,
        made.act if made else None,
        position_id(made.board) if made and made.board else None,
        list(map(position_id, subject.results)),
        subject.uncertainty.drifts,
        blocks,
        subject.uncertainty.estimates,
        subject.uncertainty.model,
    )


def _restored(stored: _StoredRollout, settings: SavedSettings) -> Rollout:
    board, _, situation = stored.id.partition(":")
    position = read_match_id(situation, read_position_id(board))
    position = replace(position, beavers=stored.beavers, cube_limit=stored.cube_limit).check()
    check_score_is_in_table(position)
    results = tuple(map(read_position_id, stored.plays))
    legal = legal_results(position.board, position.dice) if position.dice else {}
    if not legal.keys() >= set(results) or bool(legal) != bool(results):
        raise InputError(f"the plays of {stored.id} are not its legal ones")
    made = Action(position, stored.act_made) if stored.act_made else None
    if stored.play_made:
        if (result := read_position_id(stored.play_made)) not in results:
            raise InputError(f"the play made in {stored.id} is not among its candidates")
        made = Action(position, Act.PLAY, result, legal[result])
    usual_error = USUAL_RACE_ERROR if is_race(position.points[None])[0] else USUAL_CONTACT_ERROR
    estimates = stored.estimates or (usual_error,) * len(stored.drifts)
    uncertainty = Uncertainty(estimates, stored.drifts, bool(position.dice), stored.error_model)
    rollout = Rollout(Subject(position, stored.origin, made, results, uncertainty), settings, settings.cubeless)
    if {len(rollout.candidates)} != set(map(len, (stored.blocks, stored.drifts, estimates))):
        raise InputError(f"the figures of {stored.id} do not fit its candidates")
    for candidate, blocks in zip(rollout.candidates, stored.blocks, strict=True):
        candidate.played.update(_restored_blocks(blocks))
    return rollout


def _restored_blocks(blocks: list[_StoredBlock]) -> Iterable[tuple[Span, Block]]:
    for block in blocks:
        numbers = np.frombuffer(block.numbers, _NUMBER).astype(float)
        if len(numbers) != block.trials + OUTCOMES + OUTCOMES**2 or not np.isfinite(numbers).all():
            raise InputError("a block of trials has the wrong numbers")
        equities, totals, products = np.split(numbers, [block.trials, block.trials + OUTCOMES])
        yield Span(block.first, block.trials), Block(equities, totals, products.reshape(OUTCOMES, OUTCOMES))
