"""Options and small helpers that several commands share."""

import functools
import gc
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from barpoint.engine.effort import BEST_SKILL, EFFORTS, MAX_PLIES, WORST_SKILL, Effort
from barpoint.engine.errors import InputError
from barpoint.engine.marks import MARKS
from barpoint.engine.rules.position import LARGEST_CUBE, LONGEST_MATCH, Position
from barpoint.engine.workers.cores import available_cores
from barpoint.protocol.efforts import DEFAULT_EFFORT, effort_from
from barpoint.protocol.ids.id_line import holds_id
from barpoint.protocol.ids.overrides import CUBE_OWNERS, Overrides, read_pair
from barpoint.protocol.ids.pasted import read_dice, read_position

if TYPE_CHECKING:
    from tqdm import tqdm

    from barpoint.engine.engine import Engine
    from barpoint.protocol.importing import Content, Reading

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# A bare XGID begins with a hyphen, which must not be taken for an option.
TAKES_POSITION = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ANY_PATH = click.Path(readable=False, path_type=Path)


def text_file(name: str) -> Path:
    """The type of an output that is text."""
    from barpoint.protocol.saving import check_name_fits_text

    check_name_fits_text(path := Path(name))
    return path


PORT = click.IntRange(0, 65535)
COUNT = click.IntRange(1, 10**9)
SEED = click.IntRange(0, 2**63 - 1)

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
cubeless_option = click.option("--cubeless", is_flag=True, help="Leave the cube out; gammons still count.")
weights_option = click.option("--weights", type=EXISTING_FILE, help="Use this weights file, not the shipped one.")
threads_option = click.option("--threads", type=click.IntRange(1, 256), help="Search threads.  [default: all cores]")
workers_option = click.option("--workers", type=click.IntRange(1, 256), help="Local processes.  [default: all cores]")
marks_option = click.option(
    "--marks",
    type=click.Choice(list(MARKS), case_sensitive=False),
    default="gnubg",
    envvar="BARPOINT_MARKS",
    show_envvar=True,
    callback=lambda _context, _option, name: MARKS[name],
    help="Whose thresholds mark a mistake: gnubg's 0.03, 0.06 and 0.12, or XG's 0.02 and 0.08.",
)
force_option = click.option("--force", is_flag=True, help="Replace a file even if it is not an earlier report.")
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Hand the work to this Dask scheduler.")


@contextmanager
def refusals_as_usage() -> Iterator[None]:
    """Turns an InputError into a usage error, for checks that find fault with the command line."""
    try:
        yield
    except InputError as error:
        raise click.UsageError(str(error)) from error


def effort_options(
    skill: bool = False, default: Effort | None = DEFAULT_EFFORT, default_help: str = "2"
) -> Callable[[Command], Command]:
    """Adds --plies, --effort and perhaps --skill, and passes on what they ask for as `effort`."""

    def add_to(command: Command) -> Command:
        @functools.wraps(command)
        def with_effort(plies: int | None, effort: str | None, skill: float | None = None, **options: Any) -> Any:
            with refusals_as_usage():
                asked = effort_from(plies, effort, skill)
            return command(effort=asked or default, **options)

        plies_help = f"Search depth; 0 is the bare network.  [default: {default_help}]"
        skill_help = f"Err as a person of this rating does, from {BEST_SKILL} to {WORST_SKILL}."
        added = [
            click.option("--plies", type=click.IntRange(0, MAX_PLIES), help=plies_help),
            click.option("--effort", metavar="NAME", help=f"In place of --plies: {', '.join(EFFORTS)}."),
        ]
        if skill:
            added.append(click.option("--skill", type=float, metavar="PR", help=skill_help))
        return functools.reduce(lambda decorated, option: option(decorated), reversed(added), with_effort)

    return add_to


def review_options(command: Command) -> Command:
    """Adds --plies and --effort, and passes on what they ask for as `plan`."""

    @effort_options(default=None, default_help="2, and more where a mark is in doubt")
    @functools.wraps(command)
    def with_plan(effort: Effort | None, **options: Any) -> Any:
        from barpoint.analysis.review_plan import ReviewPlan

        return command(plan=ReviewPlan.at(effort), **options)

    return with_plan


class PositionCommand(click.Command):
    """Keeps an option whose value may be left out from taking the position as its value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        implied: Mapping[str, Any] = {
            name: param.flag_value
            for param in self.params
            if isinstance(param, click.Option) and not param.is_flag and isinstance(param.flag_value, int | str)
            for name in param.opts
        }
        spelt_out = [
            f"{word}={implied[word]}" if word in implied and _is_position(following) else word
            for word, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, spelt_out)


def _is_position(word: str) -> bool:
    return holds_id(word) and not re.search(r"(?i)\.svg$", word)


def override_options(command: Command) -> Command:
    """Adds the options that change a pasted position, and passes them on as `overrides`."""

    @click.option("--after", metavar="PLAYS", help="Make these plays first, as in '21: 13/11 6/5, 64: 24/14'.")
    @click.option("--cube", type=click.IntRange(1, LARGEST_CUBE), help="The cube's value.")
    @click.option("--owner", type=click.Choice(CUBE_OWNERS), help="Who has the cube; `me` is the side on roll.")
    @click.option("--length", type=click.IntRange(0, LONGEST_MATCH), help="The match length; 0 is money play.")
    @click.option("--score", type=read_pair, metavar="A-B", help="The score, the side on roll first.")
    @click.option("--away", type=read_pair, metavar="A-B", help="The points each side needs, the side on roll first.")
    @click.option("--crawford/--post-crawford", default=None, help="Which game it is, with a player 1-away.")
    @click.option("--jacoby/--no-jacoby", default=None, help="The Jacoby rule, for money.")
    @click.option("--beavers/--no-beavers", default=None, help="Beavers, for money.")
    @click.option("--no-dice", is_flag=True, help="Drop the ID's dice, to ask about the cube.")
    @functools.wraps(command)
    def with_overrides(**options: Any) -> Any:
        changes = {field.name: options.pop(field.name) for field in fields(Overrides) if field.name in options}
        return command(overrides=Overrides(**changes), **options)

    return with_overrides


def position_from(words: Sequence[str], overrides: Overrides) -> Position:
    for word in words:
        if word.startswith("-") and word[1:].lstrip("-")[:1].isalpha() and ":" not in word:
            raise click.NoSuchOption(word)
    if not words:
        raise InputError("give a position: a Position ID, a GNUBG ID or an XGID")
    *pasted, last = words
    if names_file(words[0]):
        return _position_in_file(Path(words[0]), with_dice(overrides, words[1:]))
    if len(pasted) == 1 and len(last) <= 3 and not last[-1:].isdigit():
        raise InputError(f"dice are two numbers from 1 to 6, such as 31; {last!r} is not")
    if "\n" in words[0].strip() and words[1:]:
        # A clipboard, then dice.
        return read_position(words[0], with_dice(overrides, words[1:]))
    return read_position(" ".join(words), overrides)


def names_file(word: str) -> bool:
    """`./start` names a file of that name."""
    return word == "-" or (word != "start" and os.path.isfile(word))


def with_dice(overrides: Overrides, words: Sequence[str]) -> Overrides:
    return replace(overrides, dice=read_dice(" ".join(words))) if words else overrides


def import_named(path: Path, reading: "Reading") -> list["Content"]:
    """The file that an argument names, where `-` is stdin."""
    from barpoint.protocol.importing import import_file, import_stream

    return import_stream(sys.stdin.buffer, reading) if str(path) == "-" else import_file(path, reading)


def _position_in_file(path: Path, overrides: Overrides) -> Position:
    from barpoint.protocol.importing import Reading
    from barpoint.protocol.position_list import PositionList

    match import_named(path, Reading()):
        case [PositionList() as listed]:
            match list(islice(filter(None, (row.position for row in listed.source.rows(overrides))), 2)):
                case [Position() as position]:
                    return position
                case [InputError() as error]:
                    raise error
    raise InputError(f"{path} is not a single position; `barpoint analyse` takes matches and lists")


def load_engine(
    weights: Path | None, threads: int | None = 1, quick_start: bool = True, is_awaited: bool = False
) -> "Engine":
    from barpoint.engine.engine import Engine

    return Engine(weights, threads or available_cores(), quick_start=quick_start, is_awaited=is_awaited)


def collect_seldom() -> None:
    """Hints make many small objects. Without this, the collector walks all of torch's every few batches."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def progress_bar(total: int, unit: str, initial: int = 0) -> "tqdm[NoReturn]":
    """A bar on stderr, and only if that is a terminal."""
    from tqdm import tqdm

    return tqdm(total=total, initial=initial, unit=f" {unit}", disable=None, leave=False, smoothing=0.05)


def share_bar(title: str) -> "tqdm[NoReturn]":
    """A bar for work that goes from 0 to 1, and may end early."""
    from tqdm import tqdm

    return tqdm(total=1, desc=title, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False, miniters=0)
