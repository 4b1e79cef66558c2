"""The options that name the library and choose from it."""

import calendar
import functools
import re
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any

import click

from barpoint.analysis.kinds import Kind
from barpoint.analysis.library.database import Library, default_path
from barpoint.analysis.library.queries import Filters
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.engine.verdict import MARKS

from .options import Command

library_option = click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="BARPOINT_LIBRARY",
    callback=lambda _context, _option, path: Library(path.expanduser() if path else default_path()),
    help="The library's file.  [default: $BARPOINT_LIBRARY, or library.sqlite in your data folder]",
)


def _period(text: str) -> tuple[date, date]:
    """The first and last days of a year, a month or a day."""
    found = re.fullmatch(r"(\d{4})(?:[-./](\d\d?)(?:[-./](\d\d?))?)?", text.strip())
    if not found:
        raise ValueError(f"{text!r} is not a date such as 2024-03-01, 2024-03 or 2024")
    year, month, day = int(found[1]), found[2], found[3]
    first, last_month = date(year, int(month or 1), int(day or 1)), int(month or 12)
    return first, date(year, last_month, int(day or calendar.monthrange(year, last_month)[1]))


def _letters(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())


def _kind(text: str) -> Kind:
    for kind in Kind:
        if _letters(text) in (_letters(kind), kind.split()[0]):
            return kind
    raise ValueError(f"the kinds are {', '.join(Kind)}")


def _size(text: str) -> float:
    named = {_letters(mark): least for least, mark in MARKS}
    if _letters(text) in named:
        return named[_letters(text)]
    if re.fullmatch(r"-?\d*[.,]?\d+", text) and (loss := abs(float(text.replace(",", ".")))) >= min(named.values()):
        return loss
    raise ValueError(f"give doubtful, bad, very-bad, or a loss from {min(named.values())} up")


_OF_MATCHES = [
    click.option("--player", metavar="NAME", help="Only this player."),
    click.option("--opponent", metavar="NAME", help="Only against this player."),
    click.option(
        "--since", type=lambda text: _period(text)[0], metavar="DATE", help="From 2024-03-01, 2024-03 or 2024."
    ),
    click.option(
        "--until", type=lambda text: _period(text)[1], metavar="DATE", help="To that day, month or year's end."
    ),
    click.option("--length", type=click.IntRange(0, LONGEST_MATCH), help="Only matches this long; 0 is money play."),
]
_OF_DECISIONS = [
    click.option(
        "--size", type=_size, metavar="LOSS", help="Only mistakes above this loss, or from bad or very-bad up."
    ),
    click.option("--type", type=click.Choice(["checker", "cube"], case_sensitive=False), help="Only these decisions."),
    click.option("--kind", type=_kind, metavar="KIND", help=f"Only such positions: {', '.join(Kind)}."),
]


def match_filters(command: Command) -> Command:
    return _with_filters(command, _OF_MATCHES)


def decision_filters(command: Command) -> Command:
    return _with_filters(command, _OF_MATCHES + _OF_DECISIONS)


def _with_filters(command: Command, added: list[Command]) -> Command:
    """Passes the options on as `filters`."""

    @functools.wraps(command)
    def with_filters(**options: Any) -> Any:
        chosen = {field.name: options.pop(field.name) for field in fields(Filters) if field.name in options}
        return command(filters=Filters(**chosen), **options)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(added), with_filters)
