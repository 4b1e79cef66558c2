"""Hints for people to read in a terminal."""

from collections.abc import Collection, Sequence
from itertools import compress, pairwise

from barpoint.engine.cube.action import CubeAction
from barpoint.engine.effort import EFFORTS
from barpoint.engine.hints import TOO_CLOSE, Hint, PlayLists, Probabilities, ResignationAnswer
from barpoint.engine.rules.position import Decision, Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import gnubg_id, match_id, position_ids
from barpoint.protocol.notation import write_play, write_plays

from .words import GAME_SIZES

CHANCES_HEADING = "  Win Gammon   BG    Lose Gammon   BG"
_NO_LEGAL_PLAY = "No legal play"


def cube_verdict(cube: CubeAction, redouble: bool) -> str:
    """The action in gnubg's words, such as `Too good to redouble, pass`."""
    double = "redouble" if redouble else "double"
    if cube.optional:
        offer = f"Optional {double}"
    elif cube.double:
        offer = double.capitalize()
    else:
        offer = f"Too good to {double}" if cube.too_good else f"No {double}"
    return f"{offer}, {cube_answer(cube)}"


def cube_answer(cube: CubeAction) -> str:
    return "beaver" if cube.beaver else "take" if cube.take else "pass"


def why_no_double(hint: Hint) -> str:
    """A sentence, for a hint before the roll that has no cube action."""
    position = hint.position
    if position.crawford:
        return "Nobody may double in the Crawford game."
    if position.cube >= position.cube_limit:
        return "The cube is at its limit." if position.cube > 1 else "This game is played without a cube."
    if not position.may_double:
        return "The opponent owns the cube."
    if not hint.cubeful:
        return "The cube was left out."
    return "The cube is dead: this game already wins the match, so a double could only lose more."


def resignation_answer(answer: ResignationAnswer) -> str:
    return "accept" if answer.accept else "reject"


def describe_stakes(position: Position) -> str:
    """The score, rules and cube, from the side on roll."""
    if position.match_length:
        away = position.away(position.player), position.away(1 - position.player)
        parts = [f"{position.match_length}-point match", "{}-away against {}-away".format(*away)]
        if 1 in away and away != (1, 1):
            parts.append("Crawford" if position.crawford else "post-Crawford")
    else:
        parts = ["money", *compress(["Jacoby", "beavers"], [position.jacoby, position.beavers])]
    owner = {None: "centred", position.player: "owned"}.get(position.cube_owner, "the opponent's")
    cube = f"cube {position.cube} {owner}{' and at its limit' if position.cube >= position.cube_limit else ''}"
    return ", ".join([*parts, "no cube" if position.cube_limit == 1 == position.cube else cube])


def hint_table(hint: Hint, named: Collection[bytes] = ()) -> str:
    """A table that ends with what each play that leads to one of the `named` boards loses."""
    position = hint.position
    lines = [f"{gnubg_id(position)}  {describe_stakes(position)}{'' if hint.cubeful else '; cubeless equities'}"]
    if hint.resignation:
        lines += _resignation_rows(hint, hint.resignation)
    elif hint.plays:
        lines += _play_rows(hint)
    elif hint.cube:
        lines += _cube_rows(hint, hint.cube)
    else:
        lines += [f"{_no_choice(hint)}. Equity {hint.equity:+.3f} at {hint.plies}-ply.", *_chance_rows(hint)]
    if sureness := _sureness(hint):
        lines.append(f"Effort {sureness}.")
    elif hint.effort and hint.effort not in EFFORTS:
        lines.append(f"At {hint.effort}, which errs on purpose.")
    for play in hint.plays:
        if play.board in named:
            verdict = "is the best play" if play is hint.plays[0] else f"loses {hint.loss_of(play):.3f}"
            lines.append(f"{write_play(play.path)} {verdict}.")
    return "\n".join(lines)


def play_summaries(lists: PlayLists, ids: Sequence[str], cubeful: bool) -> list[str]:
    """Each roll's plays on one line."""
    moves, ending = write_plays(lists.paths), "" if cubeful else " cubeless"
    plays = [
        f"{move or _NO_LEGAL_PLAY} {equity:+.3f} ({plies}-ply)"
        for move, equity, plies in zip(moves, lists.equities.tolist(), lists.plies.tolist(), strict=True)
    ]
    return [
        f"{asked}  {' | '.join(plays[start:end])}{ending}"
        for asked, (start, end) in zip(ids, pairwise(lists.starts), strict=True)
    ]


def hint_summaries(hints: Sequence[Hint]) -> list[str]:
    """One line each."""
    boards = position_ids(stack_boards(hint.position.board for hint in hints))
    return [f"{board}:{match_id(hint.position)}  {_summary(hint)}" for hint, board in zip(hints, boards, strict=True)]


def _summary(hint: Hint) -> str:
    if offer := hint.resignation:
        answer = (
            f"{_resignation_advice(hint, offer)} | accept {offer.accepted:+.3f} | reject {offer.rejected:+.3f} "
            f"({hint.plies}-ply)"
        )
    elif hint.plays:
        answer = " | ".join(f"{write_play(play.path)} {play.equity:+.3f} ({play.plies}-ply)" for play in hint.plays)
    elif cube := hint.cube:
        answer = (
            f"{_cube_advice(hint, cube)} | no double {cube.no_double:+.3f} | take {cube.double_take:+.3f} | "
            f"pass {cube.double_pass:+.3f} ({hint.plies}-ply)"
        )
    else:
        answer = f"{_no_choice(hint)} {hint.equity:+.3f} ({hint.plies}-ply)"
    if sureness := _sureness(hint):
        answer += f" | {sureness}"
    return answer if hint.cubeful else f"{answer} cubeless"


def describe_confidence(confidence: float) -> str:
    """Rounded down, and never certain."""
    figure = f"confidence {min(int(100 * confidence + 1e-9), 99)}%"
    return f"{figure}: too close to call" if confidence < TOO_CLOSE else figure


def _sureness(hint: Hint) -> str:
    """The effort and its confidence; empty unless there is one, and a choice to be sure of."""
    if hint.confidence is None or hint.resignation or not (hint.plays or hint.cube):
        return ""
    return f"{hint.effort}, {describe_confidence(hint.confidence)}"


def _no_choice(hint: Hint) -> str:
    return _NO_LEGAL_PLAY if hint.position.dice else "Roll: no cube action is open"


def _cube_advice(hint: Hint, cube: CubeAction) -> str:
    verdict = cube_verdict(cube, hint.position.cube_owner is not None)
    return f"{cube_answer(cube).capitalize()} ({verdict})" if hint.decision == Decision.TAKE else verdict


def _resignation_advice(hint: Hint, answer: ResignationAnswer) -> str:
    assert hint.position.resignation
    return (
        f"{resignation_answer(answer).capitalize()} the resignation of a {GAME_SIZES[hint.position.resignation.size]}"
    )


def _resignation_rows(hint: Hint, answer: ResignationAnswer) -> list[str]:
    return [
        f"{_resignation_advice(hint, answer)}. For the player who is offered it, at {hint.plies}-ply:",
        f"  {'If accepted':15} {answer.accepted:+.3f}",
        f"  {'Playing on':15} {answer.rejected:+.3f}",
    ]


def _play_rows(hint: Hint) -> list[str]:
    moves = [write_play(play.path) for play in hint.plays]
    heading = "{}{} to play".format(*hint.position.dice or ())
    width = max(map(len, [heading, *moves]))
    rows = [f"     {heading:{width}}  Ply  Equity    Diff   {CHANCES_HEADING}"]
    for rank, (move, play) in enumerate(zip(moves, hint.plays, strict=True), 1):
        difference = f"{play.equity - hint.equity:+.3f}" if rank > 1 else ""
        rows.append(
            f"{rank:3}. {move:{width}}  {play.plies:3}  {play.equity:+.3f}  {difference:6}   "
            f"{percentages(play.probabilities)}"
        )
    return rows


def _cube_rows(hint: Hint, cube: CubeAction) -> list[str]:
    options = [("No double", cube.no_double), ("Double, take", cube.double_take), ("Double, pass", cube.double_pass)]
    if cube.beaver:
        options.append(("Double, beaver", cube.doubled))
    rows = [f"{_cube_advice(hint, cube)}. For the doubler, at {hint.plies}-ply:"]
    for label, equity in options:
        difference = f"{equity - cube.equity:+.3f}" if equity != cube.equity else ""
        rows.append(f"  {label:15} {equity:+.3f}  {difference}".rstrip())
    return rows + _chance_rows(hint)


def _chance_rows(hint: Hint) -> list[str]:
    return [f"  {CHANCES_HEADING}", f"  {percentages(hint.probabilities)}"]


def percentages(chances: Probabilities) -> str:
    values = (*chances[:3], 1 - chances.win, *chances[3:])
    return "{:5.1f}  {:5.1f} {:4.1f}   {:5.1f}  {:5.1f} {:4.1f}".format(*(100 * value for value in values))
