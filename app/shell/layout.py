"""Evaluations in gnubg's output layout, which wrappers match with regular expressions."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from barpoint.engine.equities import cubeless_equity, equity_at_chance, match_chance
from barpoint.engine.hints import CubeAction, Hint, Probabilities, RankedPlay, ResignationAnswer
from barpoint.engine.rules.board import in_bearoff, is_race
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import cube_verdict

if TYPE_CHECKING:
    from barpoint.engine.opinions import Estimate

# By plies and noise.
_LEVELS = {(0, 0.06): "beginner", (0, 0.05): "casual play", (0, 0.04): "intermediate", (0, 0.015): "advanced"}
_LEVELS |= {(0, 0): "expert", (2, 0): "world class", (3, 0): "grandmaster", (4, 0): "4ply"}


@dataclass(frozen=True)
class Layout:
    digits: int = 3
    mwc: bool = False
    matchpc: bool = True
    winpc: bool = False
    rawboard: bool = False

    def plays(self, hint: Hint, context: EvalContext) -> str:
        def method(rank: int, play: RankedPlay) -> list[str]:
            estimate = hint.rollout_of(rank - 1)
            return describe_rollout(estimate) if estimate else [describe_search(replace(context, plies=play.plies))]

        return "\n".join(
            "\n        ".join([self.play(hint, rank, play), *method(rank, play)])
            for rank, play in enumerate(hint.plays, 1)
        )

    def play(self, hint: Hint, rank: int, play: RankedPlay, mark: str = "") -> str:
        position, estimate = hint.position, hint.rollout_of(rank - 1)
        label = "Rollout" if estimate else f"{'Cubeful' if hint.cubeful else 'Cubeless'} {play.plies}-ply"
        worth = f"{'MWC' if self.shows_mwc(position) else 'Eq.'}: {self.worth(position, play.equity)}"
        if rank > 1:
            best = hint.comparable_equity(hint.plays[0])
            worth += f" ({self.difference(position, hint.comparable_equity(play), best)})"
        heading = f"{mark}{rank:5d}. {label:<16} {write_play(play.path):<28} {worth}"
        figures = self.rolled_out(position, estimate) if estimate else [f"  {self.chances(play.probabilities)}"]
        return "\n     ".join([heading, *figures])

    def rolled_out(self, position: Position, estimate: "Estimate", is_taken: bool = False) -> list[str]:
        """Its means, and their errors. With a double pending they are the taker's."""
        side, chances = -1 if position.doubled else 1, Probabilities(*estimate.chances)
        *errors, cubeless_error = estimate.cubeless_errors or (0.0,) * 6
        cubeless = _cubeless_after_a_take(position, chances) if is_taken else cubeless_equity(position, chances)
        if position.doubled:
            chances, errors = chances.for_opponent(), [errors[0], *errors[3:], *errors[1:3]]
        means = f"{self.chances(chances)} CL {self.worth(position, cubeless, side)}"
        spread = self.chances(Probabilities(*errors), errors=True)
        spread += f" CL {self.error(position, cubeless_error * (2 if is_taken else 1))}"
        if estimate.cubeful:
            means += f" CF {self.worth(position, estimate.equity, side)}"
            spread += f" CF {self.error(position, estimate.standard_error or 0)}"
        return [f"  {means}", f" [{spread}]"]

    def cube(self, hint: Hint, cube: CubeAction, names: tuple[str, str] = ("", "")) -> str:
        """The cube analysis, from the taker's side if a double is pending."""
        position = hint.position
        side = -1 if position.doubled else 1
        chances = hint.probabilities.for_opponent() if position.doubled else hint.probabilities
        cubeless = self.worth(position, cubeless_equity(position, hint.probabilities), side)
        money = f" (Money: {chances.money_equity:+.{self.digits}f})" if position.match_length else ""
        method = "Rollout" if hint.rollout else f"{hint.plies}-ply"
        lines = [
            "\nCube analysis",
            f"{method} cubeless {'MWC' if self.shows_mwc(position) else 'equity'} {cubeless}{money}",
            "" if hint.rollout else f"  {self.chances(chances)}",
            "Cubeful equities:",
        ]
        rows = _cube_rows(cube)
        for rank, (label, equity) in enumerate(rows, 1):
            difference = f"  ({self.difference(position, equity, rows[0][1], side)})" if rank > 1 else ""
            lines.append(f"{rank}. {label:<20}{self.worth(position, equity, side)}{difference}")
        verdict = cube_verdict(cube, position.cube_owner is not None)
        lines.append(f"Proper cube action: {verdict}{_bluff_share(cube)}\n")
        if hint.rollout:
            owner, (no_double, take) = position.cube_owner, hint.rollout.estimates
            lines += [
                "Rollout details:",
                f"{'Centered' if owner is None else f'{names[owner]} owns'} {position.cube}-cube:",
            ]
            lines += [
                *self.rolled_out(position, no_double),
                f"{names[1 - position.player]} owns {2 * position.cube}-cube:",
            ]
            lines += [*self.rolled_out(position, take, is_taken=True), *describe_rollout(no_double), ""]
        return "\n".join(lines)

    def evaluations(self, gnubg_id: str, by_ply: list[Hint]) -> str:
        position, (position_id, match_id) = by_ply[0].position, gnubg_id.split(":")
        unit = "MWC" if self.shows_mwc(position) else "Equity"
        lines = [
            f"Position ID:\t{position_id}",
            f"Match ID:\t{match_id}\n",
            f"Evaluator: \t{position_class(position)}\n\n",
            f"        Win     W(g)    W(bg)   L(g)    L(bg)   {unit:10}Cubeful  ",
        ]
        for hint in by_ply:
            chances = "".join(f"{self._chance(chance):7} " for chance in hint.probabilities)
            cubeless = self.worth(position, cubeless_equity(position, hint.probabilities))
            cubeful = self.worth(position, hint.cube.no_double if hint.cube else hint.equity)
            lines.append(f"{f'{hint.plies:2} ply' if hint.plies else 'static'}: {chances}{cubeless:9} {cubeful:10}")
        deepest = by_ply[-1]
        return "\n".join([*lines, f"\n\n{self.cube(deepest, deepest.cube)}" if deepest.cube else ""])

    def resignation(self, position: Position, answer: ResignationAnswer) -> str:
        """The position has the player who is offered the resignation on roll."""
        gain = self.difference(position, answer.accepted, answer.rejected)
        return (
            f"Equity before resignation : {self.worth(position, answer.rejected)}\n"
            f"Equity after resignation : {self.worth(position, answer.accepted)} ({gain})\n\n"
            f"Correct resign decision : {'Accept' if answer.accept else 'Reject'}\n"
        )

    def shows_mwc(self, position: Position) -> bool:
        return self.mwc and position.match_length > 0

    def _chance(self, chance: float) -> str:
        if self.winpc:
            return f"{100 * chance:{self.digits + 2}.{max(self.digits - 2, 0)}f}"
        return f"{chance:.{self.digits}f}"

    def chances(self, chances: Probabilities, errors: bool = False) -> str:
        wins, losses = chances[:3], (chances.win if errors else 1 - chances.win, *chances[3:])
        return " - ".join(" ".join(map(self._chance, side)) for side in (wins, losses))

    def worth(self, position: Position, equity: float, side: int = 1) -> str:
        if not self.shows_mwc(position):
            return f"{side * equity:+.{self.digits}f}"
        return self._match_chance(0.5 + side * (match_chance(position, equity) - 0.5), "")

    def difference(self, position: Position, equity: float, best: float, side: int = 1) -> str:
        if not self.shows_mwc(position):
            return f"{side * (equity - best):+.{self.digits}f}"
        return self._match_chance(side * (match_chance(position, equity) - match_chance(position, best)), "+")

    def error(self, position: Position, error: float) -> str:
        return self.difference(position, error, 0).replace("+", " ")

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


def _cubeless_after_a_take(position: Position, chances: Probabilities) -> float:
    """Per unit of the cube before it."""
    taken = position.with_cube_taken()
    equity = cubeless_equity(taken, chances)
    return equity_at_chance(position, match_chance(taken, equity)) if position.match_length else 2 * equity


def describe_rollout(estimate: "Estimate") -> list[str]:
    kind = f"{'cubeful' if estimate.cubeful else 'cubeless'} rollout"
    kind = f"Truncated {kind} (depth {estimate.truncate})" if estimate.truncate else f"Full {kind}"
    return [
        f"{kind} {'with' if estimate.variance_reduction else 'without'} variance reduction",
        f"{estimate.trials} games, PCG64 dice gen. with seed {estimate.seed} and quasi-random dice",
        f"Play: {describe_search(EvalContext(estimate.plies))}",
        f"Cube: {describe_search(EvalContext(max(estimate.plies, 1)))}",
    ]


def describe_search(context: EvalContext) -> str:
    text = f"{context.plies}-ply {'cubeful' if context.cubeful else 'cubeless'}{' prune' if context.prune else ''}"
    if context.noise:
        text += f", noise {context.noise:.3g} ({'d' if context.deterministic else 'nd'})"
    is_standard = (
        context.cubeful and (context.prune or not context.plies) and (context.deterministic or not context.noise)
    )
    level = _LEVELS.get((context.plies, context.noise))
    return f"{text} [{level}]" if level and is_standard else text


def position_class(position: Position) -> str:
    boards = stack_boards([position.board])
    if not is_race(boards)[0]:
        return "Contact"
    return "Bearoff" if in_bearoff(boards)[0] else "Race"
