"""Settles what `barpoint match` is to do, from its options and from any run that it resumes."""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec

from barpoint.bench.arena.defaults import usual_games
from barpoint.bench.arena.progress import ProgressFile, ProgressHeader, is_progress_file
from barpoint.bench.arena.saving import SavedContests
from barpoint.bench.arena.settings import MatchSettings, check_players
from barpoint.bench.arena.starts import check_starts
from barpoint.engine.errors import InputError
from barpoint.protocol.file_system import identity_of
from barpoint.protocol.saving import STANDARD_STREAM, Output

from .console import Console

_BESIDE_SAVED = ".progress"
# Of the settings that have another name.
_OPTIONS = {"other_players": "player"}
_FREE_TO_CHANGE = ("games", "timeout")
_SOCKET_NOTE = (
    "A socket is not told the rules: its server should have the Jacoby rule off, and play cubeless without --cube."
)


@dataclass(frozen=True)
class Plan:
    settings: MatchSettings
    saved: SavedContests | None
    progress: ProgressFile | None
    resumed: bool
    notes: list[str]
    weights_changed: bool = False  # since the run began, so that it can only show its results

    @contextmanager
    def keeping_progress(self, console: Console) -> Iterator[None]:
        if not self.progress or self.weights_changed:
            yield
            return
        self.progress.begin(self.settings, keep_contests=self.resumed)
        try:
            yield
        except BaseException:
            if self.progress.has_contests():
                console.warn(f"To go on, add --resume {self.progress.path}")
            elif not self.resumed:
                self.progress.path.unlink(missing_ok=True)
            raise
        if self.progress.beside_saved:
            self.progress.path.unlink(missing_ok=True)


def plan_run(given: dict[str, Any], save: Path | None, resume: Path | None, force: bool) -> Plan:
    """`given` has a value or None for each of the settings."""
    if resume and _beside(resume).is_file():
        resume = _beside(resume)
    header = ProgressFile(resume).header() if resume and resume.exists() and resume.stat().st_size else None
    progress = None
    if resume:
        progress = ProgressFile(resume, bool(header and header.beside_saved and resume.suffix == _BESIDE_SAVED))
        save = save or (resume.with_suffix("") if progress.beside_saved else None)
    elif save and save != STANDARD_STREAM and (not save.exists() or (save.is_file() and not save.is_symlink())):
        # Not so for a device, such as /dev/stdout.
        progress = ProgressFile(_beside(save), beside_saved=True)

    settings = _resumed(header, _typed(given)) if header else _fresh(given)
    specs = settings.specs()
    check_players(settings)
    notes = [_SOCKET_NOTE] if not settings.length and any(spec.kind == "external" for spec in specs) else []
    notes += check_starts(settings, saving=bool(save))
    weights_changed = bool(header and header.weights_digest != settings.weights_digest())
    unsaved: list[str] = []
    saved = SavedContests(save, settings, force, header.saved if header else ()) if save else None
    if saved:
        if len(settings.opponents) > 1 or settings.other_players:
            raise InputError("--save takes the games of one player against one opponent")
        if progress and header and settings.games < (needed := progress.games_needed()):
            raise InputError(f"that would leave out games that have been played; give --games {needed} or more")
        try:
            saved.check(settings.weights_files())
        except InputError as error:
            if not weights_changed:
                raise
            # Its results are shown all the same.
            saved, unsaved = None, [f"The games are not saved: {error}"]
    if progress and not header:
        path = progress.path
        if save and identity_of(path) == identity_of(save):
            raise InputError("--save and --resume need different files")
        if not force and path.is_file() and is_progress_file(path):
            raise InputError(f"{path} holds an unfinished run; add --resume {path} to go on, or --force to start again")
        Output(path, is_progress_file, continues=True).check(settings.weights_files())
    fate = "is left out" if weights_changed else "is played again"
    lines = progress.damaged_lines() if progress and header else []
    damage = [f"Line {line} of {resume} is damaged, so its result {fate}" for line in lines]
    if weights_changed:
        notes = [f"Showing the results in {resume}", *damage, *unsaved]
        return Plan(settings, saved, progress, True, notes, weights_changed=True)
    if resume:
        notes.append(f"Going on from {resume}" if header else f"Starting a new run in {resume}")
    return Plan(settings, saved, progress, bool(header), notes + damage)


def _beside(saved: Path) -> Path:
    return saved.parent / (saved.name + _BESIDE_SAVED)


def _plain(given: dict[str, Any]) -> dict[str, Any]:
    if any(isinstance(value, float) and math.isnan(value) for value in given.values()):
        raise InputError("nan is not a number")
    first, *others = given["player"]
    return given | {
        "player": first,
        "other_players": tuple(others),
        "weights": given["weights"] and str(given["weights"]),
        "cube": given["cube"] or bool(given["length"]),
    }


def _typed(given: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed, without the defaults."""
    source = click.get_current_context().get_parameter_source
    return {
        name: value
        for name, value in _plain(given).items()
        if value is not None
        and (name.endswith("effort") or source(_OPTIONS.get(name, name)) != click.core.ParameterSource.DEFAULT)
    }


def _fresh(given: dict[str, Any]) -> MatchSettings:
    if "margin" in _typed(given) and not given["sprt"]:
        raise InputError("--margin is for --sprt")
    defaults: dict[str, Any] = {
        "seed": secrets.randbelow(10**9),
        "length": 0,
        "starts": (),
        "games": usual_games(given["sprt"]),
    }
    return MatchSettings(**_plain(given) | {name: value for name, value in defaults.items() if given[name] is None})


def _resumed(header: ProgressHeader, typed: dict[str, Any]) -> MatchSettings:
    stored = header.settings
    if typed.get("starts", stored.starts) != stored.starts:
        raise InputError("that run has other starting positions; leave --start out to go on with it")
    if (players := (typed.get("player"), *typed.get("other_players", ()))) not in (stored.players, (None,)):
        raise InputError(
            f"that run has player {', '.join(map(repr, stored.players))}, not {', '.join(map(repr, players))}"
        )
    for name, value in typed.items():
        if name not in _FREE_TO_CHANGE and value != getattr(stored, name):
            raise InputError(f"that run has {name.replace('_', ' ')} {getattr(stored, name)!r}, not {value!r}")
    for name, texts, specs in (
        ("player", stored.players, stored.player_specs()),
        ("opponents", stored.opponents, stored.opponent_specs()),
    ):
        # The file may have come from anywhere.
        if name not in typed and any(spec.kind in ("python", "ubgi", "external") for spec in specs):
            raise InputError(
                f"a function, a command or an address is never taken from a file: give --{name.rstrip('s')} again, "
                f"which was {', '.join(map(repr, texts))}"
            )
    return msgspec.structs.replace(stored, **typed)
