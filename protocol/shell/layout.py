"""Evaluations in gnubg's output layout, which wrappers match with regular expressions."""

from dataclasses import dataclass

from barpoint.engine.cube.stakes import equity_of, match_winning_chance, payoffs, stake_of
from barpoint.engine.evaluation.bearoff import in_bearoff
from barpoint.engine.hints import CubeAction, Hint, Probabilities
from barpoint.engine.rules.board import has_contact, mask
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import match_id, position_id
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import cube_verdict

_LEVEL_TAGS = {0: " [expert]", 2: " [world class]", 3: " [grandmaster]"}


@dataclass(frozen=True)
class Layout:
    digits: int = 3
    mwc: bool = False
    matchpc: bool = True
    winpc: bool = False
    rawboard: bool = False

    def plays(self, hint: Hint, pruned: bool) -> str:
        position, lines = hint.position, []
        kind = "Cubeful" if hint.cubeful else "Cubeless"
        for rank, play in enumerate(hint.plays, 1):
            worth = f"{'MWC' if self._shows_mwc(position) else 'Eq.'}: {self._worth(position, play.equity)}"
            if rank > 1:
                worth += f" ({self._difference(position, play.equity, hint.equity)})"
            tag = _LEVEL_TAGS.get(play.plies, "") * (hint.cubeful and pruned == (play.plies > 0))
            lines += [
                f"{rank:5d}. {f'{kind} {play.plies}-ply':<16} {write_play(play.path):<28} {worth}",
                f"       {self._chances(play.probabilities)}",
                f"        {play.plies}-ply {kind.lower()}{' prune' * pruned}{tag}",
            ]
        return "\n".join(lines)

    def cube(self, hint: Hint, cube: CubeAction) -> str:
        """From the taker's side if a double is pending."""
        position = hint.position
        side = -1 if position.doubled else 1
        chances = hint.probabilities.for_opponent() if position.doubled else hint.probabilities
        cubeless = self._worth(position, _cubeless_equity(position, hint.probabilities), side)
        money = f" (Money: {chances.money_equity:+.{self.digits}f})" if position.match_length else ""
        lines = [
            "\nCube analysis",
            f"{hint.plies}-ply cubeless {'MWC' if self._shows_mwc(position) else 'equity'} {cubeless}{money}",
            f"  {self._chances(chances)}",
            "Cubeful equities:",
        ]
        rows = _cube_rows(cube)
        for rank, (label, equity) in enumerate(rows, 1):
            difference = f"  ({self._difference(position, equity, rows[0][1], side)})" if rank > 1 else ""
            lines.append(f"{rank}. {label:<20}{self._worth(position, equity, side)}{difference}")
        verdict = cube_verdict(cube, position.cube_owner is not None)
        return "\n".join([*lines, f"Proper cube action: {verdict}{_bluff_share(cube)}\n"])

    def evaluations(self, position: Position, by_ply: list[Hint]) -> str:
        unit = "MWC" if self._shows_mwc(position) else "Equity"
        lines = [
            f"Position ID:\t{position_id(position.board)}",
            f"Match ID:\t{match_id(position)}\n",
            f"Evaluator: \t{_position_class(position)}\n\n",
            f"        Win     W(g)    W(bg)   L(g)    L(bg)   {unit:10}Cubeful",
        ]
        for hint in by_ply:
            chances = "".join(f"{self._chance(chance):7} " for chance in hint.probabilities)
            cubeless = self._worth(position, _cubeless_equity(position, hint.probabilities))
            cubeful = self._worth(position, hint.cube.no_double if hint.cube else hint.equity)
            lines.append(f"{f'{hint.plies:2} ply' if hint.plies else 'static'}: {chances}{cubeless:9} {cubeful}")
        return "\n".join(lines) + "\n"

    def _shows_mwc(self, position: Position) -> bool:
        return self.mwc and position.match_length > 0

    def _chance(self, chance: float) -> str:
        if self.winpc:
            return f"{100 * chance:{self.digits + 2}.{max(self.digits - 2, 0)}f}"
        return f"{chance:.{self.digits}f}"

    def _chances(self, chances: Probabilities) -> str:
        wins, losses = chances[:3], (1 - chances.win, *chances[3:])
        return " - ".join(" ".join(map(self._chance, side)) for side in (wins, losses))

    def _worth(self, position: Position, equity: float, side: int = 1) -> str:
        if not self._shows_mwc(position):
            return f"{side * equity:+.{self.digits}f}"
        return self._match_chance(0.5 + side * (match_winning_chance(stake_of(position), equity) - 0.5), "")

    def _difference(self, position: Position, equity: float, best: float, side: int = 1) -> str:
        if not self._shows_mwc(position):
            return f"{side * (equity - best):+.{self.digits}f}"
        stake = stake_of(position)
        return self._match_chance(side * (match_winning_chance(stake, equity) - match_winning_chance(stake, best)), "+")

    def _match_chance(self, chance: float, sign: str) -> str:
        if self.matchpc:
            return f"{100 * chance:{sign}{self.digits + 3}.{max(self.digits - 1, 0)}f}%"
        return f"{chance:{sign}{self.digits + 3}.{self.digits + 1}f}"


def _cube_rows(cube: CubeAction) -> list[tuple[str, float]]:
    """The proper action comes first."""
    no_double = "No double", cube.no_double
    take, drop = ("Double, take", cube.double_take), ("Double, pass", cube.double_pass)
    if cube.double:
        return [take, drop, no_double] if cube.take else [drop, take, no_double]
    return [no_double, drop, take] if cube.take else [no_double, take, drop]


def _bluff_share(cube: CubeAction) -> str:
    """How often the opponent must answer wrongly for a wrong double to break even."""
    worse, better = sorted((cube.double_take, cube.double_pass))
    if cube.double or not worse < cube.no_double < better:
        return ""
    return f" ({100 * (cube.no_double - worse) / (better - worse):.1f}%)"


def _cubeless_equity(position: Position, chances: Probabilities) -> float:
    stake = stake_of(position, cubeless=True)
    pay = payoffs(stake)
    steps = (pay[0] - pay[3], pay[1] - pay[0], pay[2] - pay[1], pay[4] - pay[3], pay[5] - pay[4])
    return equity_of(stake, pay[3] + sum(chance * step for chance, step in zip(chances, steps, strict=True)))


def _position_class(position: Position) -> str:
    boards = stack_boards([position.board])
    if has_contact(mask(boards > 0), mask(boards < 0))[0]:
        return "Contact"
    return "Bearoff" if in_bearoff(boards)[0] else "Race"
