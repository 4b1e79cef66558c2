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
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import LARGEST_ID
from barpoint.analysis.library.reference_record import tags_in
from barpoint.engine.marks import MARK_NAMES, Marks
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.engine.rules.variation import variation_named
from barpoint.engine.verdict import CubeError

from .options import Command, marks_option, review_options, weights_option, workers_option

_TYPES = ("checker", "cube", *CubeError)

NUMBER = click.IntRange(1, LARGEST_ID)  # of a match or a copy
ids_argument = click.argument("ids", nargs=-1, type=NUMBER, metavar="[MATCH]...")
library_option = click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="BARPOINT_LIBRARY",
    callback=lambda _context, _option, path: Library(path.expanduser() if path else default_path()),
    help="The library's file.  [default: $BARPOINT_LIBRARY, or library.sqlite in your data folder]",
)


def marked_library_option(command: Command) -> Command:
    """Adds --library and --marks, and passes on a `library` that has those marks."""

    @library_option
    @marks_option
    @functools.wraps(command)
    def with_marks(library: Library, marks: Marks, **options: Any) -> Any:
        return command(library=Library(library.path, marks), **options)

    return with_marks


def judging_options(command: Command) -> Command:
    return review_options(workers_option(weights_option(library_option(command))))


def tag_filter(text: str) -> str:
    """One that names no tag would choose everything."""
    if not (names := tags_in(text)):
        raise ValueError("give the name of a tag")
    return ",".join(names)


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


def _type(text: str) -> str:
    for name in _TYPES:
        if _letters(text) in (_letters(name), _letters(name) + "s", _letters(name) + "es"):
            return name
    raise ValueError(f"the types are {', '.join(_TYPES)}")


def _size(text: str, marks: Marks) -> float:
    named = {_letters(mark): least for mark, least in zip(MARK_NAMES, marks, strict=True)}
    if _letters(text) in named:
        return named[_letters(text)]
    if re.fullmatch(r"-?\d*[.,]?\d+", text) and (loss := abs(float(text.replace(",", ".")))) >= marks.least:
        return loss
    raise click.BadParameter(f"give doubtful, bad, very-bad, or a loss from {marks.least} up", param_hint="'--size'")


_OF_SIDES = [
    click.option("--player", metavar="NAME", help="Only this player."),
    click.option("--opponent", metavar="NAME", help="Only against this player."),
    click.option(
        "--since", type=lambda text: _period(text)[0], metavar="DATE", help="From 2024-03-01, 2024-03 or 2024."
    ),
    click.option(
        "--until", type=lambda text: _period(text)[1], metavar="DATE", help="To that day, month or year's end."
    ),
    click.option("--variation", type=variation_named, metavar="NAME", help="Only backgammon, or only nackgammon."),
]
_OF_MATCHES = [
    click.option("--length", type=click.IntRange(0, LONGEST_MATCH), help="Only matches this long; 0 is money play."),
]
_OF_MISTAKES = [
    click.option("--match", type=NUMBER, help="Only the library's match with this number."),
    click.option("--size", metavar="LOSS", help="Only mistakes above this loss, or from bad or very-bad up."),
]
_OF_KIND = click.option("--kind", type=_kind, metavar="KIND", help=f"Only such positions: {', '.join(Kind)}.")
_OF_POSITIONS = [
    click.option("--type", type=_type, metavar="TYPE", help=f"Only these decisions: {', '.join(_TYPES)}."),
    _OF_KIND,
]
_OF_REFERENCES = [
    click.option(
        "--tag", type=tag_filter, multiple=True, metavar="NAME", help="Only reference positions with this tag."
    ),
    click.option("--search", metavar="WORDS", help="Only those with these words in the note, tags, kind or source."),
]
_OR_REFERENCES = [
    click.option("--positions", "references", is_flag=True, help="Only reference positions."),
    *_OF_REFERENCES,
]


def match_filters(command: Command) -> Command:
    return _with_filters(command, _OF_SIDES + _OF_MATCHES, library_option)


def decision_filters(command: Command) -> Command:
    return _with_filters(command, _OF_SIDES + _OF_MATCHES + _OF_MISTAKES + _OF_POSITIONS, marked_library_option)


def reference_filters(command: Command) -> Command:
    of_type = click.option("--type", type=click.Choice(["checker", "cube"]), help="Only these decisions.")
    return _with_filters(command, [*_OF_REFERENCES, of_type, _OF_KIND], library_option)


def any_filters(command: Command) -> Command:
    added = _OF_SIDES + _OF_MATCHES + _OF_MISTAKES + _OF_POSITIONS + _OR_REFERENCES
    return _with_filters(command, added, marked_library_option)


def filters_without_length(command: Command) -> Command:
    """For a command that has a --length of its own. If that has not been taken by then, it arrives in the filters."""
    return _with_filters(command, _OF_SIDES + _OF_MISTAKES + _OF_POSITIONS + _OR_REFERENCES, marked_library_option)


def _with_filters(command: Command, added: list[Command], names_library: Command) -> Command:
    """Passes the options on as `filters`, beside the `library`."""

    @functools.wraps(command)
    def with_filters(library: Library, **options: Any) -> Any:
        chosen = {field.name: options.pop(field.name) for field in fields(Filters) if field.name in options}
        if chosen.get("size") is not None:
            chosen["size"] = _size(chosen["size"], library.marks)
        if chosen.get("type") in list(CubeError):
            chosen["cube_error"] = CubeError(chosen.pop("type"))
        chosen["tag"] = ",".join(chosen.get("tag", ())) or None
        filters = Filters(**chosen)
        of_references = {name: getattr(filters, name) for name in ("type", "kind", "references", "tag", "search")}
        if filters.is_of_references and filters != Filters(**of_references):
            raise click.UsageError("reference positions have no players, dates or errors to choose them by")
        return command(library=library, filters=filters, **options)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(added), names_library(with_filters))
