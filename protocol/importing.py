"""Recognises a user's file by its content and reads it."""

from dataclasses import dataclass, field

from barpoint.engine.cube.stakes import check_score_is_in_table
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.position_list import read_position_list
from barpoint.protocol.matchfiles.mat_reader import looks_like_mat, read_mat
from barpoint.protocol.matchfiles.replay import Problem, Replayed, replay
from barpoint.protocol.matchfiles.sgf_reader import looks_like_sgf, read_sgf


@dataclass
class PositionList:
    positions: dict[int, Position] = field(default_factory=dict)  # by line
    problems: list[Problem] = field(default_factory=list)


def import_text(text: str) -> list[Replayed] | list[PositionList]:
    if looks_like_sgf(text):
        transcripts = read_sgf(text)
    elif looks_like_mat(text):
        transcripts = read_mat(text)
    else:
        return [_import_positions(text)]
    if not transcripts:
        raise InputError("the match has no games")
    return [replay(transcript) for transcript in [t for t in transcripts if t.games] or transcripts]


def _import_positions(text: str) -> PositionList:
    listed = PositionList()
    for line, position in read_position_list(text):
        try:
            if isinstance(position, InputError):
                raise position
            check_score_is_in_table(position)
            listed.positions[line] = position
        except InputError as error:
            listed.problems.append(Problem(line, str(error)))
    if not listed.positions:
        first = "line {}: {}".format(*listed.problems[0]) if listed.problems else None
        raise InputError(first or "found no match (.mat, .txt or .sgf) and no position ID in it")
    return listed
