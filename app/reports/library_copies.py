"""A match's copies, as rows and as text."""

from collections.abc import Sequence

from barpoint.analysis.library.copies import Copy
from barpoint.analysis.library.damage import Condition, condition_of, damage_of
from barpoint.analysis.library.differences import differences
from barpoint.analysis.library.filing import UNREADABLE
from barpoint.analysis.library.shown import ShownMatch
from barpoint.protocol.output.words import plural, printable

from .library import Row

COPY_COLUMNS = (
    *("copy", "in_use", "chosen", "source", "added", "player0", "player1", "date", "games", "actions"),
    *("first_score", "condition", "damage", "differences"),
)


def copy_rows(shown: ShownMatch) -> list[Row]:
    return [dict.fromkeys(COPY_COLUMNS) | _row(shown, copy) for copy in shown.copies]


def copy_heading(row: Row) -> str:
    state = f", in use{' by your choice' if row['chosen'] else ''}" if row["in_use"] else ""
    size = f"{plural(row['games'], 'game')}, {plural(row['actions'], 'action')}, " if row["games"] else ""
    begins = f"from {row['first_score']}, " if row["first_score"] not in (None, "0 to 0") else ""
    return f"Copy {row['copy']}{state}: {row['source']}, added {row['added']}; {size}{begins}{row['condition']}"


def copy_lines(row: Row) -> list[str]:
    same = [] if row["in_use"] or row["differences"] or not row["games"] else ["It has the same moves"]
    lines = [*same, *(row["differences"] or "").splitlines(), *(row["damage"] or "").splitlines()]
    return [line[0].upper() + line[1:] for line in lines]


def copies_text(rows: Sequence[Row]) -> str:
    lines = (line for row in rows for line in (copy_heading(row), *(f"  {each}" for each in copy_lines(row))))
    return "\n".join(map(printable, lines))


def _row(shown: ShownMatch, copy: Copy) -> Row:
    is_in_use = copy is shown.in_use
    row: Row = {"copy": shown.number_of(copy), "in_use": is_in_use, "chosen": is_in_use and bool(copy.chosen_at)}
    row |= {"source": copy.source, "added": copy.added}
    if not copy.is_readable:
        return row | {"condition": Condition.DAMAGED, "damage": UNREADABLE}
    match, found = copy.record, []
    if shown.in_use.is_readable and not is_in_use:
        found = list(differences(copy, shown.in_use))
        if notes := sum(note.copy is copy for note in shown.notes):
            found.append(f"it has {plural(notes, 'note')} on moves that the copy in use lacks")
    return row | {
        "player0": match.names[0],
        "player1": match.names[1],
        "date": match.details.date,
        "games": len(match.games),
        "actions": sum(len(game.actions) for game in match.games),
        "first_score": "{} to {}".format(*match.games[0].start.score),
        "condition": condition_of(match),
        "damage": "\n".join(damage_of(match)) or None,
        "differences": "\n".join(found) or None,
    }
