"""Commands that read and write matches."""

import math
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from barpoint.analysis.annotation import analysed_sgf
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.engine.effort import EFFORTS, at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.protocol import written
from barpoint.protocol.files import read_text
from barpoint.protocol.importing import Reading, import_file
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.replay import Replayed, without_option
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.output.words import printable
from barpoint.protocol.saving import begins_with

from .commands import Call, Commands
from .contents import Contents
from .cursor import Cursor
from .match_text import GameText
from .navigation import go_to
from .refusals import Complaint, Refusal
from .replacing import write_files
from .session import Session

commands = Commands()

_is_sgf = begins_with(rb"\W*\(;[^;]*GM\[6\]")
_is_mat = begins_with(rb"(?:\W*;[^\n]*\n)*\W*\d+ point match")
_is_text_export = begins_with(rb"The score \(after \d+ games?\) is: ")


@commands.add(
    "Read a match or a position, in any form that barpoint knows",
    *(f"import {form}" for form in ("auto", "gam", "mat", "pos", "snowietxt")),
    *(f"load {scope}" for scope in ("game", "match", "position")),
)
def _import(session: Session, call: Call) -> None:
    path = call.path()
    # gnubg takes the Jacoby rule of a .mat file from its own setting.
    reading = Reading(jacoby=False if call.keyword == "mat" and not session.settings.jacoby else None)
    try:
        content, *others = import_file(path, reading)
        if not isinstance(content, Replayed):
            content.require_a_position()
    except InputError as error:
        raise Complaint(printable(f"{error}" if str(path) in str(error) else f"{path}: {error}")) from error
    if isinstance(content, Replayed):
        match, has_more = content.match, bool(others)
    else:
        (line, position), *rest = content.positions()
        game = replace(content.saved.get(line) or GameRecord(position), start=position)
        match, has_more = Match(session.names, position.match_length, [game]), bool(rest or others)
    if not session.may_discard_match():
        return
    for line, message in content.problems:
        session.terminal.complain(printable(f"{path}:{line}: {message}"))
    for assumption in content.assumptions:
        session.say(printable(f"Assuming {without_option(assumption)}."))
    if has_more:
        session.say(f"Only the first match or position in {path} is loaded.")
    _load(session, match)
    if path.is_file():
        is_partial = has_more or (isinstance(content, Replayed) and (content.is_partial or _has_remarks(path, match)))
        session.files_of_match[written.checksum(path)] = Contents(math.inf) if is_partial else Contents.of(match.games)


def _has_remarks(path: Path, match: Match) -> bool:
    """Whether it is a .mat file with comments or tags that would not be written to it again."""
    if not _is_mat(path):
        return False
    remarks = {line.strip() for line in read_text(path).splitlines() if line.lstrip().startswith((";", "#"))}
    return bool(remarks - set(write_mat(match).splitlines()))


def _load(session: Session, match: Match) -> None:
    session.clear_match()
    session.names = printable(match.names[0]), printable(match.names[1])
    session.cursor, session.details, session.has_crawford_rule = Cursor(match.games), match.details, match.crawford_rule
    session.variation = match.variation
    session.use_stored_analysis()
    if session.settings.go_to_first_game:
        go_to(session, 0)
    else:
        go_to(session, len(match.games) - 1, len(match.games[-1].events))
    session.show_board()


@commands.add("Write the games as SGF, with any analysis", "save game", "save match")
def _save(session: Session, call: Call) -> None:
    games = session.recorded_games(call.keyword == "game")
    report = _report(session, games, call.path())
    text = analysed_sgf(report.match, report.verdicts) if report.verdicts else write_sgf(report.match)
    write_files(session, {call.path(): text}, _is_sgf, games)


@commands.add("Write the games as a .mat file", "export match mat")
def _export_mat(session: Session, call: Call) -> None:
    games = session.recorded_games()
    if not all(map(_fits_mat, games)):
        session.say("Warning: a .mat file cannot hold a set-up in mid-game; `save match' keeps it.")
    write_files(session, {call.path(): write_mat(session.match_of(games))}, _is_mat, games)


def _fits_mat(game: GameRecord) -> bool:
    """Whether each act follows from the one before, with no set-up between them."""
    layout = attrgetter("board", "player", "cube", "cube_owner")
    acts = [event for event in game.events if isinstance(event.kind, Act) and event.kind != Act.ROLL]
    return all(layout(first.after) == layout(second.before) for first, second in pairwise(acts))


@commands.add(
    "Write each game, with any analysis, to FILE, FILE_002 and so on",
    *(f"export {scope} text" for scope in ("game", "match", "session")),
)
def _export_text(session: Session, call: Call) -> None:
    path, only_current = call.path(), call.command == "export game text"
    games, writer = session.recorded_games(only_current), GameText(session)
    texts = [
        writer.write(game, number, ends_match=not only_current and game is games[-1])
        for number, game in enumerate(games, 1 + session.cursor.game_number * only_current)
    ]
    if str(path) == "-":
        texts = ["".join(texts)]
    paths = [path.parent / f"{path.stem}_{at + 1:03}{path.suffix}" if at else path for at in range(len(texts))]
    write_files(session, dict(zip(paths, texts, strict=True)), _is_text_export)


@commands.add(
    "Write barpoint's own report of the analysis", *(f"export {s} html" for s in ("game", "match", "session"))
)
def _export_html(session: Session, call: Call) -> None:
    # The templates are slow to import.
    from barpoint.app.reports import html

    report = _report(session, session.recorded_games(call.command == "export game html"), call.path())
    if not report.verdicts:
        raise Refusal("barpoint's page is a report of the analysis; type `analyse match' first.")
    write_files(session, {call.path(): html.page(session.engine, report)}, html.is_html_report)


def _report(session: Session, games: list[GameRecord], path: Path) -> MatchReport:
    verdicts = [replace(verdict, game=number) for number, game in enumerate(games, 1) for verdict in game.verdicts]
    efforts = [EFFORTS[verdict.hint.effort] for verdict in verdicts if verdict.hint.effort in EFFORTS]
    plan = ReviewPlan(max(efforts, key=lambda effort: effort.cost, default=at_plies(0)))
    return MatchReport(path.stem, plan, [], session.match_of(games), verdicts)
