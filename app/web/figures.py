"""The study screen's two coloured tables: the position at every score, and after every roll."""

from typing import Any

from barpoint.analysis.wording import advice
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.engine.rules.dice import ROLL_INDEX
from barpoint.engine.rules.position import Position
from barpoint.engine.tables import USUAL_FARTHEST, RollTable, at_every_score, has_crawford_plays, mean_of_rolls
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.score_table import CUBE_LEGEND, by_score, cube_cell, letter, one_away_legend

_FACES = range(1, 7)
_GREEN, _RED = 160, 8
_CUBE_HUES = {"D/T": _GREEN, "D/P": 40, "G/P": _RED, "G/T": _RED}
_PLAY_HUES = (_GREEN, 40, 210, 300, _RED, 90)
_STRONGEST = 0.6
# So that a position in which the roll hardly matters looks that way.
_LEAST_SPREAD = 0.2


def scores_figure(engine: Engine, position: Position, effort: Effort) -> dict[str, Any]:
    positions = list(at_every_score(position, USUAL_FARTHEST, has_crawford_plays(position)))
    hints = Query(positions, Listing.of(effort, USUAL_TOP)).answer(engine)
    plays = list(dict.fromkeys(map(advice, hints))) if position.dice else []

    def cell(hint: Hint) -> dict[str, Any]:
        if plays:
            number = plays.index(advice(hint))
            return _cell(hint, letter(number), _PLAY_HUES[number % len(_PLAY_HUES)], _STRONGEST / 2)
        text = cube_cell(hint)
        return _cell(hint, text, _CUBE_HUES.get(text, 0), _STRONGEST / 2 if text in _CUBE_HUES else 0)

    rows = by_score(hints, list(map(cell, hints)))
    key = "".join(f"{letter(number)}: {play}. " for number, play in enumerate(plays))
    legend = f"{key or CUBE_LEGEND + ' '}{one_away_legend(hints)}"
    return {
        "title": f"At every score, at {effort.name}",
        "columns": list(rows),
        "rows": [{"label": label, "cells": cells} for label, cells in rows.items()],
        "note": f"Points needed: the side on roll down, the opponent across. {legend}",
    }


def rolls_figure(engine: Engine, position: Position, effort: Effort) -> dict[str, Any]:
    table = RollTable.search(engine, position, effort)
    equities = table.equities_for_decider
    mean = mean_of_rolls(equities)
    spread = max(_LEAST_SPREAD, *(abs(equity - mean) for equity in equities))

    def cell(roll: int) -> dict[str, Any]:
        gain = equities[roll] - mean
        hue, strength = _GREEN if gain > 0 else _RED, _STRONGEST * abs(gain) / spread
        return _cell(table.hints[roll], f"{equities[roll]:+z.2f}", hue, strength)

    subject = "The taker's equity after each of the doubler's rolls" if position.doubled else "Equity after each roll"
    scale = (
        " A pass is -1. A cell's own position is the doubler's, per unit of the new cube." if position.doubled else ""
    )
    return {
        "title": f"{subject}, at {effort.name}",
        "columns": list(_FACES),
        "rows": [{"label": high, "cells": [cell(ROLL_INDEX[high, low]) for low in _FACES]} for high in _FACES],
        "note": f"Green is above the mean of {mean:+.3f}, and red below.{scale} Choose a roll to see its plays.",
    }


def _cell(hint: Hint, text: str, hue: int, strength: float) -> dict[str, Any]:
    colour = f"hsl({hue} 70% 45% / {strength:.2f})"
    return {"text": text, "title": advice(hint), "colour": colour, "position": xgid(hint.position)}
