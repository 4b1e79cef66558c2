"""The library's answers as tables, JSON objects and CSV."""

from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

from barpoint.analysis.library.damage import Condition
from barpoint.analysis.library.matches import LibraryMatch
from barpoint.analysis.library.queries import Listed, Mistake
from barpoint.analysis.library.shown import Note
from barpoint.analysis.library.standings import Standing
from barpoint.analysis.ratings import Rating
from barpoint.analysis.wording import action_text, dice_text
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Evidence
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.words import printable, printable_cells

from .patterns import PATTERN_HEADINGS, pattern_cells
from .spreadsheet import BYTE_ORDER_MARK, csv_text

Row = dict[str, Any]

NOTE_COLUMNS = ("match", "game", "move", "player", "dice", "played", "note", "xgid", "copy")


def standing_row(standing: Standing, by: str) -> Row:
    rating = standing.rating
    interval, share = rating.overall.pr_interval, rating.checker.best_share
    return {
        "player": rating.name,
        **({} if by == "player" else {by: standing.group}),
        "matches": len(standing.match_ids),
        "pr": round(rating.overall.pr, 3),
        "checker_pr": round(rating.checker.pr, 3),
        "cube_pr": round(rating.cube.pr, 3),
        "error_rate": round(rating.overall.error_rate, 3),
        "loss": round(rating.overall.loss, 5),
        "resignation_loss": round(rating.resignation_loss, 5),
        "pr_decisions": rating.overall.pr_decisions,
        "decisions": rating.overall.counted_decisions,
        **{mark.replace(" ", "_"): count for mark, count in rating.marks.items()},
        "luck": round(rating.luck, 5),
        "grade": rating.grade,
        "pr_low": interval and round(interval[0], 3),
        "pr_high": interval and round(interval[1], 3),
        "best_share": None if share is None else round(share, 5),
        **{
            f"{kind.name.lower()}_{figure}": value
            for kind, errors in rating.cube_errors.items()
            for figure, value in (("count", errors.count), ("loss", round(errors.loss, 5)))
        },
    }


def standing_columns(by: str) -> list[str]:
    return list(standing_row(Standing("", Rating("")), by))


def mistake_row(mistake: Mistake) -> Row:
    return with_rollout(mistake._asdict() | {"loss": round(mistake.loss, 5)})


def with_rollout(row: Row) -> Row:
    """Gathers a rollout's columns into an object, which is there only if there was one."""
    rollout = {name: row.pop(name) for name in Evidence._fields}
    return row | {"rollout": rollout} if rollout["trials"] else row


def as_csv(columns: Sequence[str], rows: Sequence[Row]) -> str:
    def cells(row: Row) -> list[object]:
        flat = row | row.get("rollout", {}) | {"tags": ", ".join(row.get("tags", ()))}
        return printable_cells(map(flat.get, columns))

    return BYTE_ORDER_MARK + csv_text([columns, *map(cells, rows)])


def shown_row(standing: Standing, by: str) -> Row:
    """For people, to whom a PR of 0 would mean perfect play, and not that there were no decisions."""
    tallies = {"pr": standing.rating.overall, "checker_pr": standing.rating.checker, "cube_pr": standing.rating.cube}
    return standing_row(standing, by) | {name: None for name, tally in tallies.items() if not tally.pr_decisions}


def standings_table(standings: Sequence[Standing], by: str, is_whole: bool) -> str:
    """Only a rating that `is_whole`, and not the cost of some of the errors, deserves a grade."""
    rows = [shown_row(standing, by) for standing in standings]
    headings = {"player": "Player", by: by.capitalize(), "matches": "Matches", "pr": "PR", "checker_pr": "checker"}
    headings |= {"cube_pr": "cube", "loss": "Lost", "decisions": "Decisions", "doubtful": "?!", "bad": "?"}
    headings |= {"very_bad": "??", "luck": "Luck"} | ({"grade": "Grade"} if is_whole else {})
    ratings = table_of(list(headings.values()), [[row[name] for name in headings] for row in rows], decimals=2)
    keys = list(dict.fromkeys(["player", by]))
    cells = [[*map(row.get, keys), *pattern_cells(each.rating)] for row, each in zip(rows, standings, strict=True)]
    patterns = table_of([*(headings[key] for key in keys), *PATTERN_HEADINGS], cells, decimals=2)
    return f"{ratings}\n\n{patterns}" if rows else ratings


def mistakes_table(mistakes: Sequence[Mistake]) -> str:
    def row(m: Mistake) -> list[Any]:
        rollout = [f"{m.trials} trials, \u00b1{m.standard_error:.3f}" if m.trials else ""] * any_rolled_out
        return [
            m.loss,
            m.player,
            m.date,
            f"{m.match}/{m.game}/{m.move}",
            m.kind,
            m.dice,
            m.played,
            m.best,
            m.xgid,
            *rollout,
        ]

    any_rolled_out = any(mistake.trials for mistake in mistakes)
    headings = ["Lost", "Player", "Date", "Match/game/move", "Kind", "Dice", "Played", "Best", "XGID"]
    return table_of(headings + ["Rollout"] * any_rolled_out, list(map(row, mistakes)), 3)


def matches_table(matches: Sequence[Listed]) -> str:
    def length(match: Listed) -> str:
        points = str(match.length or "money")
        return f"{points}, Nackgammon" if match.variation == Variation.NACKGAMMON else points

    def judged(match: Listed) -> str:
        return f"{match.effort}, weights {match.weights}" if match.games_judged == match.games else "waiting"

    def state(match: Listed) -> str:
        copies = f"{match.copies} copies" if match.copies > 1 else ""
        return ", ".join(filter(None, ["" if match.condition == Condition.WHOLE else match.condition, copies]))

    rows = [
        [
            m.id,
            m.date,
            length(m),
            m.player0,
            m.pr0,
            f"{m.score0}-{m.score1}",
            m.player1,
            m.pr1,
            judged(m),
            state(m),
        ]
        for m in matches
    ]
    table = table_of(["Match", "Date", "Length", "Player", "PR", "Score", "Player", "PR", "Analysis", ""], rows, 2)
    damage = [printable(f"Match {m.id}. {line}") for m in matches for line in (m.damage or "").splitlines()]
    return "\n".join([table, *([""] if damage else []), *damage])


def note_row(entry: LibraryMatch, note: Note) -> Row:
    """It names a copy only if the one in use lacks the decision."""
    question, action, is_in_use = note.question, note.question.action, note.copy is entry.shown.in_use
    player = (entry.players if is_in_use else note.copy.record.names)[action.seat]
    choice = dice_text(action.position), action_text(action)
    copy = None if is_in_use else entry.shown.number_of(note.copy)
    cells = entry.id, question.game, question.move, player, *choice, note.text, xgid(action.position), copy
    return dict(zip(NOTE_COLUMNS, cells, strict=True))


def note_heading(row: Row) -> str:
    roll = f"{row['dice']}: " if row["dice"] else ""
    copy = f" of copy {row['copy']}" if row["copy"] else ""
    return f"{row['match']}/{row['game']}/{row['move']}{copy}, {row['player']}, {roll}{row['played']}"


def notes_text(rows: Sequence[Row]) -> str:
    lines = []
    for row in rows:
        lines += [note_heading(row), *(f"> {line}" for line in row["note"].expandtabs().splitlines())]
    return "\n".join(map(printable, lines)) or "There is no note."


def table_of(headings: list[str], rows: list[list[Any]], decimals: int) -> str:
    if not rows:
        return "Nothing in the library fits."
    cells = [[printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    # A name may look like a number.
    words = [at for at, cell in enumerate(rows[0]) if isinstance(cell, str)]
    return tabulate(cells, headings, "plain", floatfmt=f".{decimals}f", disable_numparse=words, missingval="-")
