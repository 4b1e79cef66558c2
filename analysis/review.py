"""Reviews a played match: what each decision cost, and how lucky each roll was."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from barpoint.engine.batches import TASK_SECONDS, position_batches
from barpoint.engine.cube.action import CubeAction, given_up
from barpoint.engine.cube.stakes import equity_of, stake_of
from barpoint.engine.effort import Effort, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, ResignationAnswer
from barpoint.engine.marks import GNUBG_MARKS
from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.variation import variation_starting_at
from barpoint.engine.verdict import Verdict
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import INLINE, Pool

from .opinion_hints import rolled_out, rollouts_among
from .review_plan import ReviewPlan
from .sameness import rollout_form
from .second_look import second_look_at

PLAYS_KEPT = 5

_LONGEST_TASK_SECONDS = 5
# A play is trivial, for XG, if even the worst choice loses less than this.
TRIVIAL = 0.001
# Not doubling counts as a decision when doubling is within these of right, for XG and for gnubg.
_CLOSE_FOR_XG, _CLOSE_FOR_GNUBG = 0.2, 0.16
# For XG it does not in a game that is lost, where both equities are below this.
_LOST_FOR_XG = -0.9


@dataclass(frozen=True)
class Question:
    game: int
    move: int
    action: Action
    event: int = 0  # the place of its event in the game


def count_decisions(match: Match) -> int:
    return sum(1 for _ in questions_of(match))


def review_steps(
    engine: Engine,
    questions: Sequence[Question],
    plan: ReviewPlan,
    pool: Pool = INLINE,
    plays_kept: int | None = PLAYS_KEPT,
    is_watched: bool = True,
) -> Iterator[list[Verdict]]:
    """Yields the verdicts in order, a task's at a time. Tasks are short if somebody watches or may break them off."""
    # Tasks of a second take a fifth more time in all than long ones, so they are as long as leaves each worker two.
    seconds = 0 if is_watched else len(questions) * plan.cost / (2 * pool.size)
    seconds_a_step = min(max(seconds, TASK_SECONDS), _LONGEST_TASK_SECONDS)
    parts = position_batches([question.action.position for question in questions], seconds_a_step, plan.cost)
    for verdicts in results_in_order(pool, (partial(judge, engine, plan, questions[p], plays_kept) for p in parts)):
        # Taking what is offered is worth a mention only if it was too little.
        yield [verdict for verdict in verdicts if verdict.action.act != Act.ACCEPT or verdict.loss]


def review_match(
    engine: Engine,
    match: Match,
    plan: ReviewPlan,
    pool: Pool = INLINE,
    on_progress: Callable[[int], object] = lambda decisions: None,
    plays_kept: int | None = PLAYS_KEPT,
) -> list[Verdict]:
    """What barpoint has rolled out of the match before overrules the search."""
    verdicts = []
    for judged in review_steps(engine, list(questions_of(match)), plan, pool, plays_kept, is_watched=False):
        verdicts += judged
        on_progress(len(judged))
    return with_rollouts(verdicts, own_rollouts(match))


def own_rollouts(match: Match) -> dict[Position, Opinion]:
    """Those that came with its file, by `rollout_form`."""
    events = (event for game in match.games for event in game.events if event.opinions)
    return {form: rollout for event in events for form, rollout in rollouts_among(event.opinions, event.before).items()}


def with_rollouts(verdicts: Sequence[Verdict], rollouts: Mapping[Position, Opinion]) -> list[Verdict]:
    """The `rollouts` are by `rollout_form`."""
    if not rollouts:
        return list(verdicts)
    return [_with_rollout(verdict, rollouts.get(rollout_form(verdict.action.position))) for verdict in verdicts]


def _with_rollout(verdict: Verdict, rollout: Opinion | None) -> Verdict:
    if not rollout or (hint := rolled_out(searched := verdict.hint_with_played, rollout)) is searched:
        return verdict
    judged = verdict_on(Question(verdict.game, verdict.move, verdict.action), hint, None)
    return replace(
        verdict,
        hint=judged.hint,
        loss=judged.loss,
        played=judged.played,
        counts_for_pr=verdict.counts_for_pr or judged.counts_for_pr,
        counts_for_error_rate=verdict.counts_for_error_rate or judged.counts_for_error_rate,
    )


def questions_of(match: Match) -> Iterator[Question]:
    """Every action, every chance to double that was let go, and both sides of a resignation."""
    for number, game in enumerate(match.games, 1):
        move = 1
        actions = {at: event.action for at, event in enumerate(game.events) if event.action}
        for before, (at, action) in zip([None, *actions.values()], actions.items(), strict=False):
            unrolled = replace(action.position, dice=None)
            begins_turn = before.act == Act.PLAY if before else not variation_starting_at(unrolled.board)
            if action.act == Act.PLAY and begins_turn and not action.set_up and unrolled.decision == Decision.DOUBLE:
                yield Question(number, move, Action(unrolled, Act.ROLL), at)
            yield Question(number, move, action, at)
            move += action.act == Act.PLAY
        if (offered := game.resigned_at) and not offered.beavers_made:
            move -= offered.dice is not None
            for act in (Act.RESIGN, Act.ACCEPT):
                yield Question(number, move, Action(offered, act), len(game.events) - 1)


def judge_action(engine: Engine, action: Action, plan: ReviewPlan) -> Verdict:
    return judge(engine, plan, [Question(1, 1, action)])[0]


def judge(
    engine: Engine, plan: ReviewPlan, questions: Sequence[Question], plays_kept: int | None = PLAYS_KEPT
) -> list[Verdict]:
    actions = [question.action for question in questions]
    hints = _first_looks(engine, actions, plan)
    if plan.recheck:
        # Each decision's label says what was done for it.
        hints = {row: replace(hint, effort=at_plies(hint.plies).name) for row, hint in hints.items()}
        hints |= _second_looks(engine, actions, hints)
    lucks = _lucks(engine, questions)
    return [
        replace(verdict_on(each, hints[row], plays_kept), luck=lucks.get(row), marks=plan.marks)
        for row, each in enumerate(questions)
    ]


def _first_looks(engine: Engine, actions: Sequence[Action], plan: ReviewPlan) -> dict[int, Hint]:
    """Hints, by the number of each action."""
    cubeless = all(action.position.cube_limit == 1 and not action.position.jacoby for action in actions)
    efforts = [plan.first_for(action) for action in actions]
    hints: dict[int, Hint] = {}
    for effort, rows in _rows_by_effort(efforts).items():
        positions, made = [_asked(actions[row]) for row in rows], [_plays_made(actions[row]) for row in rows]
        hints |= zip(rows, engine.hints(positions, cubeless=cubeless, effort=effort, named=made), strict=True)
    return hints


def _second_looks(engine: Engine, actions: Sequence[Action], first: Mapping[int, Hint]) -> dict[int, Hint]:
    """Better hints, for the actions whose marks the `first` ones leave in doubt."""
    uncertainty = zip(actions, engine.uncertainties([first[row] for row in range(len(actions))]), strict=True)
    # The plan's own marks are left out of this, so that they change no rating.
    efforts = [second_look_at(action, *each, least_loss=GNUBG_MARKS.least) for action, each in uncertainty]
    hints: dict[int, Hint] = {}
    for effort, rows in _rows_by_effort(efforts).items():
        searched, made = [first[row] for row in rows], [_plays_made(actions[row]) for row in rows]
        hints |= zip(rows, engine.judged(searched, effort, made), strict=True)
    return hints


def _rows_by_effort(efforts: Sequence[Effort | None]) -> dict[Effort, list[int]]:
    rows: dict[Effort, list[int]] = {}
    for row, effort in enumerate(efforts):
        if effort:
            rows.setdefault(effort, []).append(row)
    return rows


def _plays_made(action: Action) -> list[bytes]:
    """Naming the play that was made gets it the full effort, however bad it looks."""
    return [action.board] if action.board else []


def _asked(action: Action) -> Position:
    """A double of a dead cube is judged as if pending, since only that gives its equities."""
    position = action.position
    is_dead = action.act == Act.DOUBLE and position.decision != Decision.DOUBLE
    return replace(position, doubled=True) if is_dead else position


def _lucks(engine: Engine, questions: Sequence[Question]) -> dict[int, float]:
    """The luck of each question that has a roll, in equity, by the question's number."""
    rolled = {row: each.action.position for row, each in enumerate(questions) if each.action.act == Act.PLAY}
    openings = [
        questions[row].move == 1 and bool(variation_starting_at(position.board)) for row, position in rolled.items()
    ]
    values = engine.luck(list(rolled.values()), openings).tolist() if rolled else []
    stakes = map(stake_of, rolled.values())
    return {
        row: equity_of(stake, value) - equity_of(stake, 0)
        for row, stake, value in zip(rolled, stakes, values, strict=True)
    }


def verdict_on(question: Question, hint: Hint, plays_kept: int | None) -> Verdict:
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
    return max(given_up(cube.double_take, cube.double_pass)[act] - cube.doubled, 0.0)
