"""Finds the positions that a script is about to ask hints for, since a batch takes much less time for each."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.position import Position, check_score_is_in_table
from barpoint.protocol.ids.pasted import read_position

from .commands import Call
from .keywords import parse_command
from .session import Session


def positions_ahead(session: Session, hint: Call) -> Iterator[Position]:
    """While the lines that have arrived only set an ID and repeat the `hint`. A wrong guess costs nothing but time."""
    calls, settings = _calls(session.terminal.waiting), session.settings
    with suppress(BarpointError):
        for setting, asking in zip(calls, calls, strict=False):
            if setting.command not in ("set gnubgid", "set xgid") or asking != hint:
                return
            check_score_is_in_table(position := read_position(setting.text))
            # An XGID sets the rule on beavers, and a GNUBG ID cannot.
            yield position if setting.text.count(":") > 3 else replace(position, beavers=settings.beavers > 0)


def _calls(lines: Iterable[str | None]) -> Iterator[Call]:
    return (parse_command(line) for line in lines if line and not line.startswith("#"))
