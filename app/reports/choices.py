"""The rows of a decision's table, for the HTML report and the web page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from barpoint.analysis.review import PLAYS_KEPT, TRIVIAL
from barpoint.analysis.second_look import FIRST_LOOK
from barpoint.analysis.stored_analysis import StoredHint
from barpoint.engine.effort import EFFORTS
from barpoint.engine.hints import CubeAction, Hint, RankedPlay
from barpoint.engine.opinions import Estimate
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import cube_answer, describe_stakes


class Choice(NamedTuple):
    """Equities are for the player who decides."""

    label: str
    equity: float
    is_best: bool
    is_played: bool = False
    play: RankedPlay | None = None
    basis: str = ""  # how its equity was found
    behind: float = 0.0  # the best


def choices_of(hint: Hint, verdict: Verdict | None = None) -> list[Choice]:
    """With the `verdict` on that hint, the choice that was made is among them, and is marked."""
    hint = verdict.hint_with_played if verdict else hint
    choices = _choices(hint, *(verdict.action.act, verdict.played) if verdict else (None, None))

    def comparable(choice: Choice) -> float:
        return hint.comparable_equity(choice.play) if choice.play else choice.equity

    best = next(choice for choice in choices if choice.is_best)
    by_label = _by_label(choices, hint.rollout.by_rank if hint.rollout else {})
    return [
        choice._replace(
            behind=comparable(best) - comparable(choice),
            basis=_error_of(by_label[choice.label]) if choice.label in by_label else choice.basis,
        )
        for choice in choices
    ]


def _by_label(choices: list[Choice], estimates: dict[int, Estimate]) -> dict[str, Estimate]:
    """Of a cube's choices, a pass is exact and a beaver follows from the take."""
    if choices[0].play or len(estimates) < 2:
        return {choice.label: estimates[rank] for rank, choice in enumerate(choices) if rank in estimates}
    return {"No double": estimates[0], "Double, take": estimates[1], "Take": estimates[1]}


def _choices(hint: Hint, act: Act | None, played: RankedPlay | None) -> list[Choice]:
    if offer := hint.resignation:
        side = -1 if act == Act.RESIGN else 1
        is_best = side * (offer.rejected - offer.accepted) < TRIVIAL
        return [
            Choice("Resign" if act == Act.RESIGN else "Accept", side * offer.accepted, is_best, act is not None),
            Choice("Play on", side * offer.rejected, not is_best),
        ]
    if hint.cube:
        return _answers(hint.cube, act) if hint.position.doubled else _offers(hint.cube, act)
    ranked = [
        Choice(write_play(play.path), play.equity, at == 0, play == played, play, _basis(hint, play))
        for at, play in enumerate(hint.plays)
    ]
    return ranked or [Choice("No legal play" if hint.position.dice else "Roll", hint.equity, True)]


def _basis(hint: Hint, play: RankedPlay) -> str:
    """Once judges have been heard, an equity blends their opinions, and is not that of any one depth."""
    if hint.confidence is None or hint.rollout or play.plies < FIRST_LOOK.plies:
        return f"{play.plies}-ply"
    return hint.effort if hint.effort in EFFORTS else "rechecked"


def stored_choices(stored: StoredHint) -> list[Choice]:
    """Another engine's table: its first few plays, those that it rolled out, and the one that was made."""
    choices = choices_of(stored.hint, stored.verdict)
    estimates = _by_label(choices, dict(enumerate(stored.estimates)))
    return [
        choice._replace(basis=_stored_basis(estimate) if estimate else "")
        for rank, choice in enumerate(choices)
        if ((estimate := estimates.get(choice.label)) and estimate.trials) or rank < PLAYS_KEPT or choice.is_played
    ]


def _stored_basis(estimate: Estimate) -> str:
    return estimate.level if estimate.standard_error is None else f"{estimate.trials:,} trials, {_error_of(estimate)}"


def _error_of(estimate: Estimate) -> str:
    return f"\u00b1{estimate.standard_error or 0:.3f}"


def rollout_note(estimates: Sequence[Estimate]) -> str:
    settings = dict.fromkeys(estimate.settings for estimate in estimates if estimate.trials)
    return f"Rolled out with {'; '.join(settings)}. \u00b1 is one standard error." if settings else ""


def basis_note(hint: Hint) -> str:
    """What a reader has to know of how a table's equities were found."""
    if hint.rollout:
        others = " A play that was only searched is as far from the rolled-out ones as the search had it."
        estimates = hint.rollout.estimates
        trials = " to ".join(dict.fromkeys(f"{end(each.trials for each in estimates):,}" for end in (min, max)))
        return f"{trials} trials. {rollout_note(estimates)}" + others * (len(hint.plays) > len(estimates))
    if len({play.plies for play in hint.plays}) < 2:
        return ""
    return "Plays that looked weaker were searched less deeply, and rank below the rest whatever their equity."


def stakes_for(position: Position, seat: int) -> str:
    return describe_stakes(replace(position, player=seat))


def _worth_by_answer(cube: CubeAction) -> dict[str, float]:
    return {"take": cube.double_take, "pass": cube.double_pass} | (
        {"beaver": 2 * cube.double_take} if cube.beavers else {}
    )


def _offers(cube: CubeAction, act: Act | None) -> list[Choice]:
    expected = cube_answer(cube)
    return [
        Choice("No double", cube.no_double, not cube.double, act == Act.ROLL),
        *(
            Choice(
                f"Double, {answer}", worth, cube.double and answer == expected, act == Act.DOUBLE and answer == expected
            )
            for answer, worth in _worth_by_answer(cube).items()
        ),
    ]


def _answers(cube: CubeAction, act: Act | None) -> list[Choice]:
    return [
        Choice(answer.capitalize(), -worth, answer == cube_answer(cube), answer == act)
        for answer, worth in _worth_by_answer(cube).items()
    ]
