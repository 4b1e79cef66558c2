"""A position's study figures as JSON."""

from typing import Any

from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position
from barpoint.engine.tables import RollTable
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import write_play

from .study import Study
from .wording import dice_text


def study_object(position: Position, study: Study, table: RollTable | None) -> dict[str, Any]:
    rolls = table.hints if table else []
    fields: dict[str, Any] = {
        "id": gnubg_id(position),
        "xgid": xgid(position),
        "pips": study.pips,
        "race": study.race,
        "effective_pips": [round(count, 2) for count in study.effective_pips],
        "wastage": [round(count, 2) for count in study.wastage],
        "keith": {"counts": study.keith.counts, "increased": study.keith.increased, **study.keith.action._asdict()},
        "isight": {"counts": study.isight.counts, "win": round(study.isight.win, 5), **study.isight.action._asdict()},
    }
    for column, name in enumerate(("take_points", "gammon_prices", "gammon_prices_after_take")):
        fields[name] = study.at_score and [_rounded(side[column]) for side in study.at_score]
    listed = [
        {"dice": dice_text(hint.position), "move": _move(hint), "equity": round(hint.equity, 5)} for hint in rolls
    ]
    return fields | {"rolls": listed, "effort": rolls[0].effort if rolls else None}


def _rounded(figures: Any) -> dict[str, float] | None:
    return figures and {name: round(value, 5) for name, value in figures._asdict().items()}


def _move(hint: Hint) -> str:
    return write_play(hint.plays[0].path) if hint.plays else ""
