"""Recognises a user's file by its content and reads it."""

from dataclasses import dataclass, replace
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.protocol.files import decode, read_bytes
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.position_list import PositionList, read_position_list
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.bgf_reader import looks_like_bgf, read_bgf
from barpoint.protocol.matchfiles.mat_reader import looks_like_mat, read_mat
from barpoint.protocol.matchfiles.replay import Replayed, replay, saved_position
from barpoint.protocol.matchfiles.sgf_reader import looks_like_sgf, read_sgf
from barpoint.protocol.matchfiles.transcript import Transcript
from barpoint.protocol.matchfiles.xg_reader import looks_like_xg, read_xg

Content = Replayed | PositionList


@dataclass(frozen=True)
class Reading:
    """What the user says about the files. It overrules what they say themselves; None leaves that to them."""

    encoding: str | None = None
    length: int | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    cubeless: bool = False

    @property
    def overrides(self) -> Overrides:
        return Overrides(length=self.length, jacoby=self.jacoby, beavers=self.beavers)

    def applied_to(self, transcript: Transcript) -> Transcript:
        changes = {name: value for name in ("jacoby", "beavers") if (value := getattr(self, name)) is not None}
        if self.cubeless:
            changes = {"jacoby": False, "cube_limit": 1} | changes
        if self.length is not None:
            changes |= {"length": self.length, "money_by_guess": False}
        return replace(transcript, **changes)


_AS_WRITTEN = Reading()


def import_file(path: Path, reading: Reading = _AS_WRITTEN) -> list[Content]:
    return import_bytes(read_bytes(path), reading)


def import_bytes(content: bytes, reading: Reading = _AS_WRITTEN) -> list[Content]:
    if looks_like_xg(content):
        return _replay_all([read_xg(content)], reading)
    if looks_like_bgf(content):
        return _replay_all([read_bgf(content)], reading)
    return import_text(decode(content, reading.encoding), reading)


def import_text(text: str, reading: Reading = _AS_WRITTEN) -> list[Content]:
    if looks_like_sgf(text):
        return _replay_all(read_sgf(text), reading)
    if looks_like_mat(text):
        return _replay_all(read_mat(text), reading)
    return [read_position_list(text, reading.overrides)]


def _replay_all(transcripts: list[Transcript], reading: Reading) -> list[Content]:
    """A match that cannot be read does not cost the others in its file."""
    contents: list[Content] = []
    positions, failures = [], []
    for transcript in (reading.applied_to(each) for each in transcripts if each.games):
        line = transcript.games[0].line
        try:
            if position := saved_position(transcript):
                positions.append((line, position))
            else:
                contents.append(replay(transcript))
        except InputError as error:
            failures.append(Problem(line, str(error)))
    if positions:
        contents.append(PositionList(positions, len(positions)))
    if not contents:
        raise InputError(failures[0].message if failures else "the match has no games")
    contents[0].problems += [Problem(line, f"this match is left out: {reason}") for line, reason in failures]
    return contents
