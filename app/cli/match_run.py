"""Plays the rounds of `barpoint match`, one for each opponent, and prints the results of each as it ends."""

import json
from contextlib import ExitStack

from barpoint.bench.arena.automated_match import AutomatedMatch
from barpoint.bench.arena.differences import Comparison
from barpoint.bench.arena.rounds import Round, compare, seat_opponent
from barpoint.bench.players.seats import Seated
from barpoint.engine.errors import BarpointError

from . import options
from .console import Console
from .match_plan import Plan


def run_rounds(plan: Plan, players: list[Seated], threads: int, console: Console, as_json: bool) -> list[Round]:
    settings, gap = plan.settings, ""

    def report(result: AutomatedMatch | Comparison) -> None:
        nonlocal gap
        console.print((json.dumps(result.to_json()) if as_json else gap + result.to_text()) + "\n")
        gap = "\n"

    rounds = []
    for number in range(len(settings.opponents)):
        played, stopped = _play_round(plan, players, number, threads)
        rounds.append(played)
        for match in played.matches:
            if match.contests:
                report(match)
                if plan.saved:
                    note_own = plan.progress.note_saved if plan.progress and not plan.weights_changed else None
                    if others := plan.saved.save(match.contests, match.names, note_own):
                        console.warn(f"Not from this run, and left as they were: {', '.join(map(str, others))}")
        if settings.other_players and played.contests_ended:
            report(compare([played]))
        if stopped:
            raise stopped
    if settings.other_players and len(with_results := [each for each in rounds if each.contests_ended]) > 1:
        report(compare(with_results))
    return rounds


def _play_round(plan: Plan, players: list[Seated], number: int, threads: int) -> tuple[Round, BaseException | None]:
    """With what stopped it early, if anything did."""
    settings = plan.settings
    with ExitStack() as stack:
        opponent = seat_opponent(stack, settings, number, threads)
        played = Round(
            settings, players, opponent, threads, number=number, progress=plan.progress, keep_actions=bool(plan.saved)
        )
        if plan.weights_changed:
            return played, None
        unit = "matches" if settings.length else "games"
        try:
            with options.progress_bar(settings.games * len(players), unit, played.contests_ended) as bar:
                played.play(bar.update)
        except (KeyboardInterrupt, BarpointError) as reason:
            return played, reason
    return played, None
