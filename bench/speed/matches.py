"""Times the analysis of matches, and automated play. All are whole processes."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from barpoint.bench.measures.serving import BARPOINT
from barpoint.bench.measures.timed_run import run_timed
from barpoint.bench.players.levels import Level
from barpoint.engine.rules.position import Position
from barpoint.protocol.files import read_bytes
from barpoint.protocol.importing import import_matches
from barpoint.protocol.matchfiles.mat_writer import write_mat

from .interfaces import ONE_THREAD, Job, runs_of
from .timing import Rival, Timing

_SELF_PLAY = ["match", "--opponent", "shipped", "--no-luck", *ONE_THREAD]
# Our defaults, against gnubg on the lighter of its two 2-ply filters.
_ANALYSIS = ["set threads 1", "set analysis movefilter 2 0 0 8 0.16"]
# It sleeps for 10 ms in each decision.
_MOST_GAMES_FOR_GNUBG = 40


def time_analysis(rival: Rival, match_file: Path | None, count: int, seed: int) -> Iterator[Timing]:
    """Without a file, two players of a club's strength play a match for the purpose."""
    with tempfile.TemporaryDirectory() as folder:
        copy, library = Path(folder, "match.mat"), Path(folder, "library.sqlite")
        if match_file:
            # gnubg reads only some formats and names, and would be timed on doing nothing.
            copy.write_text(write_mat(import_matches(read_bytes(match_file))[0].match), encoding="utf-8")
        else:
            players = ["--skill", "6", "--opponent-skill", "12", "--seed", str(seed), "--games", "1"]
            run_timed(
                [*BARPOINT, *_SELF_PLAY, *players, "--length", str(min(count // 30 + 1, 11)), "--save", str(copy)]
            )
            [copy] = Path(folder).glob("*.mat")
        job = Job(
            [str(copy)],
            ["analyse", "--workers", "1", "--json", str(copy)],
            upload=copy.read_bytes(),
            statement="for match in read_matches(lines[0]): engine.analyse(match).ratings()",
            shell=[*_ANALYSIS, f'import auto "{copy}"', "analyse match"],
        )
        theirs, name = rival.run(job.shell).cpu_seconds, match_file.name if match_file else "a match"
        for interface, run in runs_of(job):
            yield Timing(f"CPU seconds to analyse {name}: {interface}", run.cpu_seconds, theirs, is_rate=False)
        added = run_timed([*BARPOINT, "library", "add", str(copy), "--library", str(library), "--workers", "1"])
        yield Timing(f"CPU seconds to add {name} to a library: argument", added.cpu_seconds, theirs, is_rate=False)


def time_play(rival: Rival, _: Sequence[Position], count: int) -> Iterator[Timing]:
    """Each program plays itself for money, with the cube."""
    for plies, games in ((0, 4 * count), (2, max(count // 16, 1) * 2)):
        ours = run_timed(
            [*BARPOINT, *_SELF_PLAY, "--cube", "--seed", "1", "--plies", str(plies), "--games", str(games)]
        )
        setup = [each.replace("set evaluation", "set player both") for each in Level(plies).commands(cubeful=True)]
        setup += ["set player both gnubg", "set display off", "set jacoby off", "set automatic game off", "set seed 1"]
        fewer = min(games, _MOST_GAMES_FOR_GNUBG)
        theirs = fewer / rival.run([*setup, "new session", *["new game"] * (fewer - 1)]).cpu_seconds
        yield Timing(f"{plies}-ply games per CPU second: argument", games / ours.cpu_seconds, theirs)
