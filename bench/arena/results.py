"""The figures of an automated match, from the first player's side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from barpoint.bench.players.failures import Fault
from barpoint.bench.statistics import Estimate, mean_estimate, rate_estimate
from barpoint.protocol.output.words import plural

from .runner import Contest, Forfeit, completed

_LABELS = {
    "match_win_rate": "Matches won",
    "luck_adjusted_match_win_rate": "  luck-adjusted",
    "match_win_rate_with_forfeits": "  with forfeits",
    "win_rate": "Win rate",
    "gammon_rate": "  gammons won",
    "backgammon_rate": "  backgammons won",
    "gammon_loss_rate": "  gammons lost",
    "backgammon_loss_rate": "  backgammons lost",
    "points_per_game": "Points per game",
    "luck_adjusted_points_per_game": "  luck-adjusted",
    "points_per_game_with_forfeits": "  with forfeits",
}
_MOST_LISTED = 10
_FAULT_NAMES = {Fault.CRASH: "crashes", Fault.TIMEOUT: "time-outs", Fault.ILLEGAL: "illegal answers"}


@dataclass(frozen=True)
class Results:
    games: int
    matches: int  # 0 for money
    estimates: dict[str, Estimate]
    forfeits: list[Forfeit]
    names: tuple[str, str]

    @property
    def abandoned(self) -> list[str]:
        """Why, for each contest that only the figures with forfeits count."""
        return [str(forfeit.failure) for forfeit in self.forfeits]

    @property
    def failures(self) -> dict[str, dict[Fault, int]]:
        counts = Counter((forfeit.side, forfeit.failure.fault) for forfeit in self.forfeits)
        return {name: {fault: counts[side, fault] for fault in Fault} for side, name in enumerate(self.names)}

    def to_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"games": self.games} | ({"matches": self.matches} if self.matches else {})
        for name in ("win_rate", "points_per_game"):
            figures[name] = figures[f"{name}_interval"] = None
        for name, estimate in self.estimates.items():
            figures |= {name: estimate.value, f"{name}_interval": estimate.interval()}
        return figures | {"abandoned": self.abandoned, "failures": self.failures}

    def to_text(self) -> str:
        matches = f" in {self.matches} match{'' if self.matches == 1 else 'es'}" if self.matches else ""
        lines = [f"{plural(self.games, 'game')}{matches}{'':>4}(95% intervals in brackets)"]
        for name, label in _LABELS.items():
            if estimate := self.estimates.get(name):
                form = "{:.1%}" if "rate" in name else "{:+.3f}"
                lines.append(f"{label:20}{with_interval(estimate, form, width=7)}")
        for name, counts in self.failures.items():
            if listed := [f"{_FAULT_NAMES[fault]} {count:,}" for fault, count in counts.items() if count]:
                lines.append(f"Forfeited by {name}: {', '.join(listed)}")
        lines += [f"  Abandoned: {reason}" for reason in self.abandoned[:_MOST_LISTED]]
        return "\n".join(lines)


def with_interval(estimate: Estimate, form: str, width: int = 0) -> str:
    value, low, high = map(form.format, estimate)
    return f"{value.rjust(width)}  ({f'{low} to {high}' if estimate.interval() else 'too few games'})"


def advantage(contest: Contest, is_match: bool) -> float:
    """The first player's points, or share of the match beyond a half, less any luck.

    A forfeit costs the match, or a backgammon, so that failing in a lost position gains nothing.
    """
    won = contest.forfeit.side == 1 if contest.forfeit else contest.game.winner == contest.seat
    if is_match:
        return won - 0.5 - contest.luck / 2
    points = 3 * contest.forfeit.cube if contest.forfeit else contest.game.points
    return (points if won else -points) - contest.luck


def summarise(
    contests: Sequence[Contest],
    luck_counted: bool,
    names: tuple[str, str] = ("first", "second"),
    is_match: bool = False,
    whole_pairs: bool = False,
) -> Results:
    """`whole_pairs` is for lopsided starts, where a contest says nothing without the other of its pair."""
    forfeits = [contest.forfeit for contest in contests if contest.forfeit]
    played = completed(contests)
    if whole_pairs:
        completed_in = Counter(contest.pair for contest in played)
        played = [contest for contest in played if completed_in[contest.pair] == 2]
    is_match = is_match or any(contest.game.start.match_length for contest in played[:1])
    estimates = _estimates(played, luck_counted, is_match) if played else {}
    if forfeits:
        name, even = ("match_win_rate", 0.5) if is_match else ("points_per_game", 0)
        scores = [even + advantage(contest, is_match) for contest in contests]
        estimates[f"{name}_with_forfeits"] = mean_estimate(scores, [contest.pair for contest in contests])
    return Results(sum(len(contest.games) for contest in played), len(played) * is_match, estimates, forfeits, names)


def _estimates(played: Sequence[Contest], luck_counted: bool, is_match: bool) -> dict[str, Estimate]:
    games = [(game, game.winner == contest.seat) for contest in played for game in contest.games]
    pairs = [contest.pair for contest in played for _ in contest.games]
    points = [game.points if won else -game.points for game, won in games]
    estimates = {
        "win_rate": rate_estimate([won for _, won in games], pairs),
        "points_per_game": mean_estimate(points, pairs),
    }
    for name, margin in (("gammon", 2), ("backgammon", 3)):
        estimates[f"{name}_rate"] = rate_estimate([won and game.margin >= margin for game, won in games], pairs)
        estimates[f"{name}_loss_rate"] = rate_estimate(
            [not won and game.margin >= margin for game, won in games], pairs
        )

    contest_pairs = [contest.pair for contest in played]
    match_wins = [contest.game.winner == contest.seat for contest in played]
    if is_match:
        estimates["match_win_rate"] = rate_estimate(match_wins, contest_pairs)
    if luck_counted and is_match:
        skill = [0.5 + advantage(contest, is_match) for contest in played]
        estimates["luck_adjusted_match_win_rate"] = mean_estimate(skill, contest_pairs)
    elif luck_counted:
        skill = [advantage(contest, is_match) for contest in played]
        estimates["luck_adjusted_points_per_game"] = mean_estimate(skill, pairs)
    return estimates
