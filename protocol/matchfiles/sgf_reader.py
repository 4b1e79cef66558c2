"""Reads SGF matches and positions, as gnubg writes them and as the format's specification has them."""

import re

from barpoint.engine.errors import InputError
from barpoint.engine.opinions import OWN_ENGINE
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE
from barpoint.engine.rules.variation import variation_named

from .sgf_moves import add_nodes, cube_owner_letter
from .sgf_syntax import SEATS
from .sgf_trees import Node, Tree, read_trees
from .transcript import GameTranscript, StatedResult, Transcript, read_date, read_rating

_BACKGAMMON = "6"
# The winner, perhaps the points, and perhaps how: by resignation, on time or by forfeit.
_RESULT = re.compile(r"(?i)([WB]) ?\+ ?(\d{0,9})(?:\.0+)? ?(R\(forfeit|[TF])?")


def read_sgf(text: str) -> list[Transcript]:
    """Games of other kinds in the same file are passed over."""
    transcripts: list[Transcript] = []
    first_number, other_game = 0, None
    for tree in read_trees(text):
        info = _game_info(tree)
        if info.simple_text("GM") != _BACKGAMMON:
            if transcripts and not tree.is_whole:
                transcripts[-1].is_whole = False
            other_game = other_game or info
            continue
        facts = _match_facts(info)
        # gnubg counts a match's games from 0, and the specification from 1.
        is_first = "game" in facts and facts["game"] <= first_number
        if not transcripts or is_first or _is_of_another_match(info, facts, transcripts[-1]):
            transcripts.append(_new_transcript(info, facts.get("length", 0)))
            first_number = facts.get("game", 0)
        _add_game(transcripts[-1], tree, info, facts)
    if other_game and not transcripts:
        raise InputError(f"line {other_game.line}: this SGF file is not of backgammon")
    return transcripts


def _game_info(tree: Tree) -> Node:
    """The properties of the game as a whole, which need not stand in its first node."""
    values: dict[str, list[str]] = {}
    for node in reversed(tree.main_line):
        values |= node.values
    return Node(tree.main_line[0].line, values)


def _match_facts(info: Node) -> dict[str, int]:
    facts = (re.fullmatch(r"(\w{1,20}) ?: ?([0-9]{1,5})", value.strip()) for value in info.values.get("MI", []))
    return {fact[1].lower(): int(fact[2]) for fact in facts if fact}


def _rules(info: Node) -> list[str]:
    return [rule.strip() for rule in info.simple_text("RU").lower().split(":")]


def _program(info: Node) -> str:
    return info.simple_text("AP").partition(":")[0][:100]


def _is_of_another_match(info: Node, facts: dict[str, int], match: Transcript) -> bool:
    names = tuple(info.simple_text(name) or known for name, known in zip(("PW", "PB"), match.names, strict=True))
    # A name may change from game to game, as by its rating, so a game's number counts for more.
    has_other_players = names != match.names and ("game" not in facts or names == match.names[::-1])
    return has_other_players or facts.get("length", match.length) != match.length


def _new_transcript(info: Node, length: int) -> Transcript:
    rules, is_barpoints = _rules(info), _program(info) == OWN_ENGINE
    variation = next((rule.title() for rule in rules if rule.startswith(("nack", "hyper"))), "backgammon")
    event, round_, site, annotator = (info.simple_text(name) or None for name in ("EV", "RO", "PC", "AN"))
    ratings = read_rating(info.simple_text("WR")), read_rating(info.simple_text("BR"))
    date = read_date(info.simple_text("DT"))
    # gnubg keeps neither beavers nor a limit; barpoint adds them to its rules.
    limit = re.search(r"\bcubelimit(2|4|8|16|32|64|128|256|512)\b", ":".join(rules))
    return Transcript(
        length,
        (info.simple_text("PW") or "White", info.simple_text("PB") or "Black"),
        details=Details(date, event, round_, site, ratings, annotator, info.text("GC") or None),
        crawford_rule="crawford" in rules or "crawfordgame" in rules,
        jacoby=("jacoby" in rules or None) if length else "jacoby" in rules,
        beavers="beavers" in rules if is_barpoints else None,
        cube_limit=1 if "nocube" in rules else int(limit[1]) if limit else LARGEST_CUBE,
        variation=variation_named(variation),
        is_barpoints=is_barpoints,
    )


def _add_game(match: Transcript, tree: Tree, info: Node, facts: dict[str, int]) -> None:
    score = (facts.get("ws", 0), facts.get("bs", 0)) if facts.keys() & {"ws", "bs"} else None
    game = GameTranscript(info.line, score, crawford="crawfordgame" in _rules(info))
    game.faults = tuple(info.values.get("FT", ()))
    if (date := read_date(info.simple_text("DT"))) != match.details.date:
        game.date = date
    # The result stands first in the file; it means nothing if the file stops before the game does.
    if (result := _RESULT.match(info.simple_text("RE"))) and tree.is_whole:
        game.result = StatedResult(info.line, SEATS[result[1].upper()], int(result[2] or 0), is_unrated=bool(result[3]))
    # There is no cube in the Crawford game, nor in cubeless play.
    if set(map(cube_owner_letter, tree.main_line)) - {""} == {"n"} and not game.crawford:
        if match.length and (score or (0, 0)).count(match.length - 1) == 1:
            game.crawford = match.crawford_rule = True
        elif not match.games:
            match.cube_limit = 1
    add_nodes(game, tree.main_line, _program(info))
    match.games.append(game)
    match.is_whole = tree.is_whole
    match.has_side_lines |= tree.has_side_lines
