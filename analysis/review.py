"""Reviews a played match: what each decision cost, and how lucky each roll was."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from barpoint.engine.batches import position_batches, positions_in
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.cube.stakes import equity_of, match_winning_chance, stake_of
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Hint, RankedPlay, ResignationAnswer
from barpoint.engine.rules.game import Act, Action, Match
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .second_look import FIRST_LOOK, second_look_at

PLAYS_KEPT = 5
# For reviews only: the first look at everything, and the second where a mark is in doubt.
TWO_LOOKS = replace(FIRST_LOOK, name="2-ply+deep", cost=2 * FIRST_LOOK.cost)

_TASK_SECONDS, _LARGEST_TASK = 1, 1024
MARKS = ((0.12, "very bad"), (0.06, "bad"), (0.03, "doubtful"))
_LUCK_MARKS = ((0.6, "very "), (0.3, ""))
# A play is trivial, for XG, if even the worst choice loses less than this.
TRIVIAL = 0.001
# Not doubling counts as a decision when doubling is within these of right, for XG and for gnubg.
_CLOSE_FOR_XG, _CLOSE_FOR_GNUBG = 0.2, 0.16
# For XG it does not in a game that is lost, where both equities are below this.
_LOST_FOR_XG = -0.9


@dataclass(frozen=True)
class Verdict:
    game: int  # from 1
    move: int  # the number of the roll within its game, from 1
    action: Action
    hint: Hint
    loss: float | None  # None for a play that is not rated
    counts_for_pr: bool = False
    counts_for_error_rate: bool = False
    played: RankedPlay | None = None
    luck: float | None = None

    @property
    def seat(self) -> int:
        return self.action.position.decider ^ (self.action.act == Act.RESIGN)

    @property
    def is_resignation(self) -> bool:
        """Or the acceptance of one. As in XG, these count for neither the PR nor the error rate."""
        return self.hint.resignation is not None

    @property
    def mark(self) -> str | None:
        return next((mark for least, mark in MARKS if (self.loss or 0) > least), None)

    @property
    def luck_mark(self) -> str | None:
        luck = self.luck or 0
        return next((f"{very}{'un' * (luck < 0)}lucky" for least, very in _LUCK_MARKS if abs(luck) > least), None)

    @property
    def winning_chance(self) -> float:
        """Seat 0's, of the match, or of the game for money."""
        position, judged = self.action.position, self.played or self.hint
        if answer := self.hint.resignation:
            as_winner = replace(position, player=position.decider)
            chance = match_winning_chance(stake_of(as_winner), answer.accepted) if position.match_length else 1
            return 1 - chance if position.decider else chance
        chance = (
            match_winning_chance(stake_of(position), judged.equity)
            if position.match_length
            else judged.probabilities.win
        )
        return 1 - chance if position.player else chance


@dataclass(frozen=True)
class Question:
    game: int
    move: int
    action: Action


def count_decisions(match: Match) -> int:
    return sum(1 for _ in questions_of(match))


def review_match(
    match: Match, weights: Weights, effort: Effort, pool: Pool, on_progress: Callable[[int], object]
) -> list[Verdict]:
    questions, verdicts = list(questions_of(match)), []
    parts = task_slices([question.action.position for question in questions], effort)
    for judged in results_in_order(pool, (partial(_judge_with, weights, effort, questions[part]) for part in parts)):
        verdicts += judged
        on_progress(len(judged))
    return worth_listing(verdicts)


def worth_listing(verdicts: list[Verdict]) -> list[Verdict]:
    """Taking what is offered is worth a mention only if it was too little."""
    return [verdict for verdict in verdicts if verdict.action.act != Act.ACCEPT or verdict.loss]


def task_slices(positions: Sequence[Position], effort: Effort) -> Iterator[slice]:
    return position_batches(positions, positions_in(_TASK_SECONDS, effort, _LARGEST_TASK))


def questions_of(match: Match) -> Iterator[Question]:
    """Every action, every chance to double that was let go, and both sides of a resignation."""
    for number, game in enumerate(match.games, 1):
        move = 1
        for before, action in zip([None, *game.actions], game.actions, strict=False):
            unrolled = replace(action.position, dice=None)
            begins_turn = before.act == Act.PLAY if before else unrolled.board != Position().board
            if action.act == Act.PLAY and begins_turn and not action.set_up and unrolled.decision == Decision.DOUBLE:
                yield Question(number, move, Action(unrolled, Act.ROLL))
            yield Question(number, move, action)
            move += action.act == Act.PLAY
        if offered := game.resigned_at:
            move -= offered.dice is not None
            yield from (Question(number, move, Action(offered, act)) for act in (Act.RESIGN, Act.ACCEPT))


def judge_action(engine: Engine, action: Action, effort: Effort) -> Verdict:
    return judge(engine, effort, [Question(1, 1, action)])[0]


def _judge_with(weights: Weights, effort: Effort, questions: Sequence[Question]) -> list[Verdict]:
    return judge(Engine(weights), effort, questions)


def judge(
    engine: Engine, effort: Effort, questions: Sequence[Question], plays_kept: int | None = PLAYS_KEPT
) -> list[Verdict]:
    positions = [question.action.position for question in questions]
    cubeless = all(position.cube_limit == 1 and not position.jacoby for position in positions)

    def look(effort: Effort, rows: Sequence[int]) -> list[Hint]:
        actions = [questions[row].action for row in rows]
        made = [[action.board] if action.board else [] for action in actions]
        return engine.hints(list(map(_asked, actions)), cubeless=cubeless, effort=effort, named=made)

    hints = dict(enumerate(look(FIRST_LOOK if effort == TWO_LOOKS else effort, range(len(questions)))))
    if effort == TWO_LOOKS:
        doubts = zip(questions, engine.doubts(list(hints.values())), strict=True)
        wanted = [second_look_at(question.action, *each, least_loss=MARKS[-1][0]) for question, each in doubts]
        for deeper in dict.fromkeys(filter(None, wanted)):
            rows = [row for row, each in enumerate(wanted) if each == deeper]
            hints |= zip(rows, look(deeper, rows), strict=True)
    lucks = _lucks(engine, questions)
    return [replace(_verdict(questions[row], hint, plays_kept), luck=lucks.get(row)) for row, hint in hints.items()]


def _asked(action: Action) -> Position:
    """A double of a dead cube is judged as if pending, since only that gives its equities."""
    position = action.position
    is_dead = action.act == Act.DOUBLE and position.decision != Decision.DOUBLE
    return replace(position, doubled=True) if is_dead else position


def _lucks(engine: Engine, questions: Sequence[Question]) -> dict[int, float]:
    """In equity, by the number of each question that has a roll."""
    rolled = {row: each.action.position for row, each in enumerate(questions) if each.action.act == Act.PLAY}
    openings = [questions[row].move == 1 and position.board == Position().board for row, position in rolled.items()]
    values = engine.luck(list(rolled.values()), openings).tolist() if rolled else []
    stakes = map(stake_of, rolled.values())
    return {
        row: equity_of(stake, value) - equity_of(stake, 0)
        for row, stake, value in zip(rolled, stakes, values, strict=True)
    }


def _verdict(question: Question, hint: Hint, plays_kept: int | None) -> Verdict:
    if hint.resignation:
        return _judge_resignation(question, hint, hint.resignation)
    return _judge_cube(question, hint, hint.cube) if hint.cube else _judge_play(question, hint, plays_kept)


def _judge_resignation(question: Question, hint: Hint, answer: ResignationAnswer) -> Verdict:
    given_away = answer.accepted - answer.rejected
    loss = given_away if question.action.act == Act.RESIGN else -given_away
    brief = replace(hint, plays=(), cube=None)
    return Verdict(question.game, question.move, question.action, brief, loss if loss >= TRIVIAL else 0.0)


def _judge_play(question: Question, hint: Hint, plays_kept: int | None) -> Verdict:
    action = question.action
    brief = replace(hint, plays=hint.plays[:plays_kept])
    verdict = Verdict(question.game, question.move, action, brief, None)
    if action.board is None:
        return verdict
    played = next((play for play in hint.plays if play.board == action.board), None)
    equities = [play.equity for play in hint.plays]
    has_choice = len(equities) > 1
    return replace(
        verdict,
        loss=hint.loss_of(played) if played else 0.0,
        played=played,
        counts_for_error_rate=has_choice,
        counts_for_pr=has_choice and max(equities) - min(equities) >= TRIVIAL,
    )


def _judge_cube(question: Question, hint: Hint, cube: CubeAction) -> Verdict:
    action, counts = question.action, (True, True)
    if action.act == Act.DOUBLE and hint.position.doubled:
        hint = replace(hint, position=action.position, decision=Decision.DOUBLE, equity=cube.equity, confidence=None)
    elif action.act == Act.ROLL:
        lead = cube.no_double - cube.doubled
        is_lost = max(cube.no_double, cube.double_take) < _LOST_FOR_XG
        counts = lead < _CLOSE_FOR_XG and not is_lost, lead < _CLOSE_FOR_GNUBG
    return Verdict(question.game, question.move, action, hint, cube_loss(action.act, cube), *counts)


def cube_loss(act: Act, cube: CubeAction) -> float:
    if act in (Act.DOUBLE, Act.ROLL):
        return 0.0 if cube.optional else cube.equity - (cube.doubled if act == Act.DOUBLE else cube.no_double)
    given_up = {Act.TAKE: cube.double_take, Act.PASS: cube.double_pass, Act.BEAVER: 2 * cube.double_take}
    return max(given_up[act] - cube.doubled, 0.0)
