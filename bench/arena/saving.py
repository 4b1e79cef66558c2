"""Saves the games of an automated match."""

from collections.abc import Sequence
from pathlib import Path

from barpoint.engine.rules.game import Match
from barpoint.protocol.matchfiles.mat_writer import write_mat

from .runner import Contest, completed


def save_contests(contests: Sequence[Contest], path: Path, names: tuple[str, str]) -> None:
    """A .mat file holds one money session or one match, so several matches get numbered files."""
    played = completed(contests)
    if not played:
        return
    length = played[0].game.start.match_length
    groups = [[contest] for contest in played] if length else [played]
    for number, group in enumerate(groups, 1):
        record = Match(names, length, [game for contest in group for game in contest.games])
        text = write_mat(record, [contest.seat for contest in group for _ in contest.games])
        name = path.stem if len(groups) == 1 else f"{path.stem}-{number:0{len(str(len(groups)))}}"
        path.with_stem(name).write_text(text, encoding="utf-8")
