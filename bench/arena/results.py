"""The figures of an automated match, from the first player's side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from barpoint.bench.statistics import Estimate, mean_estimate, rate_estimate
from barpoint.protocol.output.diagram import plural

from .runner import Contest, completed

_LABELS = {
    "match_win_rate": "Matches won",
    "luck_adjusted_match_win_rate": "  luck-adjusted",
    "win_rate": "Win rate",
    "gammon_rate": "  gammons won",
    "backgammon_rate": "  backgammons won",
    "gammon_loss_rate": "  gammons lost",
    "backgammon_loss_rate": "  backgammons lost",
    "points_per_game": "Points per game",
    "luck_adjusted_points_per_game": "  luck-adjusted",
}


@dataclass(frozen=True)
class Results:
    games: int
    matches: int  # 0 for money
    estimates: dict[str, Estimate]
    abandoned: list[str]  # why, for each contest that counts for nobody

    def to_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"games": self.games} | ({"matches": self.matches} if self.matches else {})
        for name in ("win_rate", "points_per_game"):
            figures[name] = figures[f"{name}_interval"] = None
        for name, estimate in self.estimates.items():
            figures |= {name: estimate.value, f"{name}_interval": estimate.interval()}
        return figures | {"abandoned": self.abandoned}

    def to_text(self) -> str:
        matches = f" in {self.matches} match{'es' * (self.matches != 1)}" if self.matches else ""
        lines = [f"{plural(self.games, 'game')}{matches}{'':>4}(95% intervals in brackets)"]
        for name, label in _LABELS.items():
            if estimate := self.estimates.get(name):
                form = "{:.1%}" if name.endswith("rate") else "{:+.3f}"
                value, low, high = map(form.format, estimate)
                lines.append(
                    f"{label:20}{value:>7}  ({f'{low} to {high}' if estimate.interval() else 'too few games'})"
                )
        lines += [f"Abandoned, and not counted: {reason}" for reason in self.abandoned]
        return "\n".join(lines)


def summarise(contests: Sequence[Contest], luck_counted: bool) -> Results:
    abandoned = [contest.failure for contest in contests if contest.failure]
    played = completed(contests)
    if not played:
        return Results(0, 0, {}, abandoned)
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

    is_match = played[0].game.start.match_length > 0
    contest_pairs = [contest.pair for contest in played]
    match_wins = [contest.game.winner == contest.seat for contest in played]
    if is_match:
        estimates["match_win_rate"] = rate_estimate(match_wins, contest_pairs)
    if luck_counted and is_match:
        skill = [won - contest.luck / 2 for won, contest in zip(match_wins, played, strict=True)]
        estimates["luck_adjusted_match_win_rate"] = mean_estimate(skill, contest_pairs)
    elif luck_counted:
        skill = [scored - contest.luck for scored, contest in zip(points, played, strict=True)]
        estimates["luck_adjusted_points_per_game"] = mean_estimate(skill, pairs)
    return Results(len(games), len(played) * is_match, estimates, abandoned)
