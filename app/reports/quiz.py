"""A quiz as one page for printing: the diagrams, and on later sheets their answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from barpoint.analysis.quiz import PLAYS_SHOWN, QuizProblem
from barpoint.analysis.second_look import FIRST_LOOK
from barpoint.analysis.wording import advice, basis_text
from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.saving import begins_with

from .board_svg import Arrows, board_svg
from .choices import Choice, choices_of, stakes_for
from .templating import render

is_quiz = begins_with(rb'\s*<!doctype html>.{0,400}<meta name="generator" content="barpoint quiz">')

USUAL_TITLE = "Backgammon quiz"
_WHITE = 1


class _Shown(NamedTuple):
    problem: QuizProblem
    question: str
    stakes: str
    board: Markup
    answer: str
    solved_board: Markup
    choices: list[Choice]
    method: str
    xgid: str


class Recount(NamedTuple):
    """For a sheet that a server can make again with another number of problems."""

    query: Mapping[str, str]  # the rest of its link
    most: int


def quiz_page(
    problems: Sequence[QuizProblem],
    title: str = USUAL_TITLE,
    remarks: Sequence[str] = (),
    recount: Recount | None = None,
) -> str:
    """The remarks and the form for a recount are shown on a screen, and not printed."""
    return render("quiz.html", title=title, remarks=remarks, recount=recount, problems=list(map(_shown, problems)))


def _shown(problem: QuizProblem) -> _Shown:
    """The reader always has the white checkers, at the bottom."""
    hint = problem.hint
    position = hint.position if hint.position.decider == _WHITE else hint.position.mirrored()
    choices = choices_of(hint, problem.verdict)
    answer = advice(hint)
    return _Shown(
        problem,
        _question(position),
        stakes_for(position, _WHITE),
        board_svg(position, _WHITE),
        answer if hint.plays else answer.capitalize(),
        board_svg(position, _WHITE, [Arrows(play.path) for play in hint.plays[:1]]),
        [choice for rank, choice in enumerate(choices) if _is_printed(choice, rank, hint)],
        basis_text(hint),
        xgid(hint.position),
    )


def _is_printed(choice: Choice, rank: int, hint: Hint) -> bool:
    """The sheet has no room to say that a play was searched less deeply than the best, so that is left out."""
    if choice.play is None or choice.is_played:
        return True
    if hint.rollout:
        return choice.is_best or hint.rollout_of(rank) is not None
    return rank < PLAYS_SHOWN and choice.play.plies >= min(hint.plies, FIRST_LOOK.plies)


def _question(position: Position) -> str:
    if position.dice:
        return "White to play {}{}".format(*position.dice)
    double = "double" if position.cube_owner is None else "redouble"
    if position.doubled:
        return f"Black {double}s to {2 * position.cube}. Take or pass?"
    return f"White on roll. {double.capitalize()} or not?"
