"""Hints as JSON."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, zip_longest

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import Hint, PlayLists, Probabilities
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import match_id, position_ids
from barpoint.protocol.notation import write_play, write_plays

from .hint_text import cube_verdict, resignation_answer
from .match_context import DECIMALS, MatchContext
from .replies import CubeReply, ExplanationReply, HintReply, ProbabilityFields

_ZERO = f"{0:.{DECIMALS}f}"
_BLANK_PROBABILITIES = "{" + ", ".join(f'"{name}": {_ZERO}' for name in Probabilities._fields) + "}"
# With its sign. A lopsided score can take an equity into the thousands.
_WHOLE_WIDTH = 8
_BLANK_FIGURES = (
    f'"equity": {_ZERO:>{_WHOLE_WIDTH + 1 + DECIMALS}}, "mwc": {_ZERO}, "probabilities": {_BLANK_PROBABILITIES}'
)
_NUMBER_OFFSETS = [at for at in range(len(_BLANK_FIGURES)) if _BLANK_FIGURES.startswith(_ZERO, at)]
_DIGITS = np.array(list("0123456789"), object)


def hint_object(hint: Hint, named: Collection[bytes] = ()) -> HintReply:
    return hint_objects([hint], [named])[0]


def hint_lines(hints: Sequence[Hint], lines: Iterable[int], explanations: Sequence[ExplanationReply] = ()) -> list[str]:
    objects = hint_objects(hints)
    for fields, explanation in zip(objects, explanations, strict=False):
        fields["explanation"] = explanation
    return [json.dumps({"line": line, **fields}) for line, fields in zip(lines, objects, strict=True)]


def error_line(message: str, line: int) -> str:
    return json.dumps({"line": line, "error": message})


def cube_object(cube: CubeAction, position: Position) -> CubeReply:
    fields: CubeReply = {
        "no_double": round(cube.no_double, DECIMALS),
        "double_take": round(cube.double_take, DECIMALS),
        "double_pass": cube.double_pass,
        "double": cube.double,
        "take": cube.take,
        "beaver": cube.beaver,
        "too_good": cube.too_good,
        "action": cube_verdict(cube, redouble=position.cube_owner is not None),
    }
    if position.match_length:
        chances = map(MatchContext.of(position).chance, (cube.no_double, cube.double_take, cube.double_pass))
        fields["no_double_mwc"], fields["double_take_mwc"], fields["double_pass_mwc"] = chances
    return fields


def play_lines(
    lists: PlayLists,
    ids: Sequence[str],
    contexts: Sequence[MatchContext],
    cubeful: bool,
    effort: str,
    lines: Sequence[int],
) -> list[str]:
    """As `hint_lines`, but formatted directly, as json.dumps would take almost as long as a 0-ply search.

    Every string here is of our own making and needs no escapes.
    """
    moves, plies = write_plays(lists.paths), _DIGITS.take(lists.plies).tolist()
    match_ids, *scales = zip(*contexts, strict=True)
    counts = np.diff(lists.starts)
    at_zero, per_equity = np.repeat(scales, counts, axis=1)
    figures = _figure_texts(lists.equities, at_zero, per_equity, lists.probabilities)
    plays = [
        f'{{"move": "{move}", "position": "{result}", "id": "{result}:{rest}", "plies": {depth}, {numbers}}}'
        for move, result, rest, depth, numbers in zip(
            moves,
            position_ids(lists.boards),
            np.array(match_ids, object).repeat(counts).tolist(),
            plies,
            figures,
            strict=True,
        )
    ]
    flag = json.dumps(cubeful)
    return [
        f'{{"line": {line}, "id": "{asked}", "decision": "play", "plies": {plies[best]}, "effort": "{effort}", '
        f'"cubeful": {flag}, {figures[best]}, '
        f'"plays": [{", ".join(plays[best:end]) if moves[best] else ""}]}}'
        for line, asked, (best, end) in zip(lines, ids, pairwise(lists.starts), strict=True)
    ]


def hint_objects(hints: Sequence[Hint], named: Sequence[Collection[bytes]] = ()) -> list[HintReply]:
    """The plays that lead to a hint's `named` boards get their `loss`."""
    hints = [replace(hint, plays=(), cube=None) if hint.resignation else hint for hint in hints]
    boards = stack_boards(board for hint in hints for board in (hint.position.board, *(p.board for p in hint.plays)))
    ids = iter(position_ids(boards))
    return [_hint_object(hint, ids, boards) for hint, boards in zip_longest(hints, named)]


def _hint_object(hint: Hint, ids: Iterator[str], named: Collection[bytes] | None) -> HintReply:
    context = MatchContext.of(hint.position)
    fields: HintReply = {
        "id": f"{next(ids)}:{match_id(hint.position)}",
        "decision": hint.decision.value,
        "plies": hint.plies,
        "effort": hint.effort,
        "cubeful": hint.cubeful,
        "equity": round(hint.equity, DECIMALS),
        **context.chance_field(hint.equity),
        "probabilities": probability_object(hint.probabilities),
    }
    if hint.confidence is not None and not hint.resignation:
        fields["confidence"] = round(hint.confidence, DECIMALS)
    if (answer := hint.resignation) and hint.position.resignation:
        fields["resignation"] = {
            "size": hint.position.resignation.size,
            "accepted": round(answer.accepted, DECIMALS),
            "rejected": round(answer.rejected, DECIMALS),
            "accept": answer.accept,
            "action": resignation_answer(answer).capitalize(),
        }
    elif hint.cube:
        fields["cube"] = cube_object(hint.cube, hint.position)
    elif hint.position.dice:
        fields["plays"] = [
            {
                "move": write_play(play.path),
                **context.play_ids(next(ids)),
                "plies": play.plies,
                "equity": round(play.equity, DECIMALS),
                **context.chance_field(play.equity),
                "probabilities": probability_object(play.probabilities),
            }
            for play in hint.plays
        ]
        for play, listed in zip(hint.plays, fields["plays"], strict=True):
            if named and play.board in named:
                listed["loss"] = round(hint.loss_of(play), DECIMALS)
    return fields


def probability_object(probabilities: Probabilities) -> ProbabilityFields:
    win, gammon, backgammon, lose_gammon, lose_backgammon = (round(value, DECIMALS) for value in probabilities)
    return {
        "win": win,
        "win_gammon": gammon,
        "win_backgammon": backgammon,
        "lose_gammon": lose_gammon,
        "lose_backgammon": lose_backgammon,
    }


def _figure_texts(equities: Floats, at_zero: Floats, per_equity: Floats, probabilities: Floats) -> list[str]:
    """Each play's equity, match winning chance and probabilities, copied into `_BLANK_FIGURES` by whole columns.

    What a row does not need is blanked out with NULs, which are then dropped.
    """
    text = np.tile(np.frombuffer(f"{_BLANK_FIGURES}\n".encode(), np.uint8), (len(equities), 1))
    numbers = np.vstack([abs(equities), (at_zero + per_equity * equities).clip(0, 1), probabilities.T], dtype=float)
    steps = np.rint(numbers * 10**DECIMALS).astype(np.intp)
    whole, steps[0] = np.divmod(steps[0], 10**DECIMALS)
    for offset, column in zip(_NUMBER_OFFSETS, steps, strict=True):
        text[:, offset : offset + len(_ZERO)].view(f"V{len(_ZERO)}")[:, 0] = _written_fractions().take(column)
    units, chance_end = _NUMBER_OFFSETS[0], _NUMBER_OFFSETS[1] + len(_ZERO)
    text[:, units + 1 - _WHOLE_WIDTH : units + 1] = _signed_wholes(whole, equities < 0)
    text[per_equity == 0, units + len(_ZERO) : chance_end] = 0
    return text.tobytes().translate(None, b"\0").decode().split("\n")[:-1]


def _signed_wholes(wholes: Ints, negative: Flags) -> NDArray[np.uint8]:
    """What stands before each decimal point, padded with NULs. Few are different, so each is written once."""
    distinct, which = np.unique(2 * wholes + negative, return_inverse=True)
    written = [f"{'-' if code % 2 else ''}{code // 2}".rjust(_WHOLE_WIDTH, "\0") for code in distinct.tolist()]
    return np.frombuffer("".join(written).encode(), np.uint8).reshape(-1, _WHOLE_WIDTH)[which]


@cache
def _written_fractions() -> NDArray[np.void]:
    """The text of 0.00000 to 1.00000."""
    digits = np.indices((2, *[10] * DECIMALS), np.uint8).reshape(DECIMALS + 1, -1).T + np.uint8(ord("0"))
    return np.ascontiguousarray(np.insert(digits, 1, ord("."), axis=1)).view(f"V{len(_ZERO)}").ravel()
