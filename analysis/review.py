"""Reviews a played match: what each decision cost, and how lucky each roll was."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from barpoint.engine.batches import batches, positions_in
from barpoint.engine.cube.stakes import equity_of, match_winning_chance, stake_of
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import CubeAction, Hint, RankedPlay, ResignationAnswer
from barpoint.engine.rules.game import Act, Action, Match
from barpoint.engine.rules.position import Decision, Position, stack_boards
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

PLAYS_KEPT = 5

_TASK_SECONDS, _LARGEST_TASK = 1, 1024
MARKS = ((0.12, "very bad"), (0.06, "bad"), (0.03, "doubtful"))
_LUCK_MARKS = ((0.6, "very "), (0.3, ""))
# A play is trivial, for XG, if even the worst choice loses less than this.
_TRIVIAL = 0.001
# Not doubling counts as a decision when doubling is within these of right, for XG and for gnubg.
_CLOSE_FOR_XG, _CLOSE_FOR_GNUBG = 0.2, 0.16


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
    doubles = [len(set(position.dice or ())) == 1 for position in positions]
    size = positions_in(_TASK_SECONDS, effort, _LARGEST_TASK)
    return batches(stack_boards(position.board for position in positions), doubles, size)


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
    # A double is judged as if pending: that gives its equities even where the cube was dead.
    asked = [
        replace(q.action.position, doubled=True) if q.action.act == Act.DOUBLE else q.action.position for q in questions
    ]
    cubeless = all(position.cube_limit == 1 and not position.jacoby for position in asked)
    made = [[question.action.board] if question.action.board else [] for question in questions]
    hints = engine.hints(asked, cubeless=cubeless, effort=effort, named=made)
    rolls = [question for question in questions if question.action.act == Act.PLAY]
    openings = [q.move == 1 and q.action.position.board == Position().board for q in rolls]
    lucks = iter(engine.luck([question.action.position for question in rolls], openings).tolist() if rolls else [])
    verdicts = []
    for question, hint in zip(questions, hints, strict=True):
        if hint.resignation:
            verdicts.append(_judge_resignation(question, hint, hint.resignation))
        elif hint.cube:
            verdicts.append(_judge_cube(question, hint, hint.cube))
        else:
            verdicts.append(_judge_play(question, hint, next(lucks), plays_kept))
    return verdicts


def _judge_resignation(question: Question, hint: Hint, answer: ResignationAnswer) -> Verdict:
    given_away = answer.accepted - answer.rejected
    loss = given_away if question.action.act == Act.RESIGN else -given_away
    brief = replace(hint, plays=(), cube=None)
    return Verdict(question.game, question.move, question.action, brief, loss if loss >= _TRIVIAL else 0.0)


def _judge_play(question: Question, hint: Hint, luck_value: float, plays_kept: int | None) -> Verdict:
    action = question.action
    stake = stake_of(action.position)
    luck = equity_of(stake, luck_value) - equity_of(stake, 0)
    brief = replace(hint, plays=hint.plays[:plays_kept])
    verdict = Verdict(question.game, question.move, action, brief, None, luck=luck)
    if action.board is None:
        return verdict
    played = next((play for play in hint.plays if play.board == action.board), None)
    equities = [play.equity for play in hint.plays]
    has_choice = len(equities) > 1
    return replace(
        verdict,
        loss=max(hint.equity - played.equity, 0) if played else 0.0,
        played=played,
        counts_for_error_rate=has_choice,
        counts_for_pr=has_choice and max(equities) - min(equities) >= _TRIVIAL,
    )


def _judge_cube(question: Question, hint: Hint, cube: CubeAction) -> Verdict:
    action, counts = question.action, (True, True)
    if action.position.doubled:
        given_up = {Act.TAKE: cube.double_take, Act.PASS: cube.double_pass, Act.BEAVER: 2 * cube.double_take}
        loss = given_up[action.act] - cube.doubled
    elif action.act == Act.DOUBLE:
        loss = cube.equity - cube.doubled
        hint = replace(hint, position=action.position, decision=Decision.DOUBLE, equity=cube.equity)
    else:
        loss = cube.equity - cube.no_double
        lead = cube.no_double - cube.doubled
        counts = lead < _CLOSE_FOR_XG, lead < _CLOSE_FOR_GNUBG
    is_error = loss > 0 and (action.position.doubled or not cube.optional)
    return Verdict(question.game, question.move, action, hint, loss if is_error else 0.0, *counts)
