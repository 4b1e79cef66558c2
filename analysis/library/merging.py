"""Makes one record out of two copies of a match: the better of each game, the stored facts, and the notes of both."""

from collections import Counter
from dataclasses import fields, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.opinions import merged_opinions
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord, with_running_score
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation

from .damage import faults_of
from .players import folded, is_placeholder
from .recognition import Pair
from .signature import action_codes

# A record that lacks more actions than this is the worse one, whatever the other's faults.
_FEW_ACTIONS = 4
_RULE_NAMES = {"length": "length", "crawford_rule": "Crawford rule", "jacoby": "Jacoby rule", "beavers": "beaver rule"}


class Merge:
    """Both matches have the same seats. `remarks` says what was taken from the copy, and what was not."""

    def __init__(self, stored: Match, copy: Match, pairs: list[Pair], copy_prevails: bool = False) -> None:
        self.remarks: list[str] = []
        self._stored, self._copy, self._copy_prevails = stored, copy, copy_prevails
        self._guessed = set(stored.guessed)
        self._later_games = [
            copy.games[other]
            for own, other in pairs
            if other is not None and (own is None or not stored.games[own].over)
        ]
        self._rules = self._merged_rules()
        games: list[GameRecord] = []
        for pair in pairs:
            games += self._game(pair, games[-1] if games else None)
        length, crawford_rule = self._rules["length"], self._rules["crawford_rule"]
        self.match = Match(self._names(), length, games, self._details(), crawford_rule, frozenset(self._guessed))
        if not length and _moves(self.match) != _moves(stored):
            # Each copy of a money session may count from its own first game.
            self.match.games = with_running_score(games, games[0].start.score)
        if _notes(self.match) - _notes(stored):
            self.remarks.append("it gains comments or analysis")

    def _fact(self, name: str, stored: Any, given: Any, gives_way: bool = False) -> Any:
        """What is stored stays, unless it is missing or `gives_way`."""
        if given is None or given == stored:
            return stored
        if stored is None:
            return given
        if gives_way or self._copy_prevails:
            self.remarks.append(f"its {name} is now {_spelled(given)}, and was {_spelled(stored)}")
            return given
        self.remarks.append(f"its {name} stays {_spelled(stored)}, though the file has {_spelled(given)}")
        return stored

    def _names(self) -> tuple[str, str]:
        first, second = (
            name if folded(name) == folded(given) else self._fact("player", name, given, _is_better_name(given, name))
            for name, given in zip(self._stored.names, self._copy.names, strict=True)
        )
        return first, second

    def _details(self) -> Details:
        stored, given = self._stored.details, self._copy.details
        plain = [field.name for field in fields(Details) if field.name not in ("ratings", "comment")]
        first, second = map(partial(self._fact, "rating"), stored.ratings, given.ratings)
        return Details(
            **{name: self._fact(name, getattr(stored, name), getattr(given, name)) for name in plain},
            ratings=(first, second),
            comment=_joined(stored.comment or "", given.comment or "") or None,
        )

    def _merged_rules(self) -> dict[str, Any]:
        length = self._rule("length")
        if self._stored.length != self._copy.length:
            source = self._stored if length == self._stored.length else self._copy
            return {name: _rule_of(source, name) for name in _RULE_NAMES}
        in_force = ("crawford_rule",) if length else ("jacoby", "beavers")
        return {name: self._rule(name) if name in in_force else _rule_of(self._stored, name) for name in _RULE_NAMES}

    def _rule(self, name: str) -> Any:
        """A rule that was only guessed gives way to one that a file states, and any rule to what new games show."""
        stored, given = _rule_of(self._stored, name), _rule_of(self._copy, name)
        is_shown = _is_shown(self._later_games, name)
        # In a game that the library has already, a lost double would look like a gammon.
        is_doubtful = name in self._copy.guessed or (_is_shown(self._copy.games, name) and not is_shown)
        if is_doubtful and not self._copy_prevails:
            return stored
        gives_way = name in self._guessed or (is_shown and not _is_shown(self._stored.games, name))
        if (rule := self._fact(_RULE_NAMES[name], stored, given, gives_way)) != stored:
            self._guessed.discard(name)
        return rule

    def _game(self, pair: Pair, previous: GameRecord | None) -> list[GameRecord]:
        """The merged game, if there is one. A game cannot be moved to a match of another length."""
        place, other_place = pair
        stored = None if place is None else self._stored.games[place]
        given = None if other_place is None else self._copy.games[other_place]
        may_keep, may_take = (match.length == self._rules["length"] for match in (self._stored, self._copy))
        if stored and not may_keep and (not given or _is_part_of(given, stored)):
            raise InputError("the library has more of it, so its length cannot be changed; add the whole match")
        if stored and given:
            prevails = not may_keep or (self._copy_prevails and not _is_part_of(given, stored))
            takes = may_take and (prevails or _is_better(given, stored))
            if difference := _difference(stored, given, takes):
                self.remarks.append(f"game {(place or 0) + 1} {difference}")
            game, other = (given, stored) if takes else (stored, given)
            game = _with_notes(game, other)
            if may_keep and may_take and _has_better_score(other, game, previous):
                game = game.with_positions(partial(replace, score=other.start.score, crawford=other.start.crawford))
            if game.start.score != stored.start.score and may_keep and game.start.match_length:
                self.remarks.append("game {} now starts at {}-{}".format((place or 0) + 1, *game.start.score))
            return [self._under_the_rules(game)]
        if given:
            verb = "is added" if may_take else "is left out, since the lengths differ"
            self.remarks.append(f"the file's game {(other_place or 0) + 1} {verb}")
        return [self._under_the_rules(game) for game in (stored, given if may_take else None) if game]

    def _under_the_rules(self, game: GameRecord) -> GameRecord:
        if game.start.match_length:
            return game if self._rules["crawford_rule"] else game.with_positions(partial(replace, crawford=False))
        return game.with_positions(partial(replace, jacoby=self._rules["jacoby"], beavers=self._rules["beavers"]))


def _spelled(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else repr(value)


def _is_better_name(given: str, stored: str) -> bool:
    return is_placeholder(stored) and not is_placeholder(given)


def _rule_of(match: Match, name: str) -> Any:
    return getattr(match if name in ("length", "crawford_rule") else match.games[0].start, name)


def _is_shown(games: list[GameRecord], rule: str) -> bool:
    """Whether the games themselves show that there were beavers, or that there was no Jacoby rule."""
    if rule == "beavers":
        return any(action.act == Act.BEAVER for game in games for action in game.actions)
    unturned = [game for game in games if game.position.cube_owner is None and not game.start.jacoby]
    return rule == "jacoby" and any(game.points > game.position.cube and not game.is_forfeit for game in unturned)


def _is_part_of(given: GameRecord, stored: GameRecord) -> bool:
    return len(given.actions) < len(stored.actions) and (not given.over or given.is_forfeit)


def _has_better_score(other: GameRecord, game: GameRecord, previous: GameRecord | None) -> bool:
    if previous is None:
        return bool(game.start.match_length) and other.start.score == (0, 0) != game.start.score
    return previous.over and other.start.score == previous.final_score() != game.start.score


def _is_better(given: GameRecord, stored: GameRecord) -> bool:
    lead = len(given.actions) - len(stored.actions)
    if abs(lead) > _FEW_ACTIONS:
        return lead > 0
    ends_early = given.is_forfeit or given.resigned_at
    if stored.is_forfeit and ends_early and action_codes(given) == action_codes(stored):
        # Both stop at the same place, and the better record is the one that says why.
        return given.is_forfeit and bool(given.faults) and not stored.faults
    return _soundness(given) > _soundness(stored)


def _soundness(game: GameRecord) -> tuple[int, ...]:
    faults = len(faults_of(game))
    judged = sum(bool(action.board) or not action.position.dice for action in game.actions)
    # A short game of Nackgammon passes for backgammon in a file without the tag.
    return game.over and not faults, judged, game.over, -faults, game.variation == Variation.NACKGAMMON


def _difference(stored: GameRecord, given: GameRecord, takes: bool) -> str | None:
    """What happens to a game, if the copies differ in anything that matters."""
    own, other = action_codes(stored), action_codes(given)
    if takes and given.variation != stored.variation:
        return f"is now a game of {given.variation.title()}"
    is_same = own == other and (stored.winner, stored.points) == (given.winner, given.points)
    if takes:
        return None if is_same and stored.faults == given.faults else "is replaced by the file's record of it"
    if is_same or (own[: len(other)] == other and not given.over and not given.faults):
        return None
    if faults_of(given):
        return "stays as it was, since the file's record of it is damaged"
    return f"stays as it was, though the file has {'another result' if own == other else 'other moves'}"


def _with_notes(game: GameRecord, other: GameRecord) -> GameRecord:
    """The game, with the other record's comments and analysis added where they belong."""
    game = replace(game.copy(), comment=_joined(game.comment, other.comment))
    places = [0, *(place for place, event in enumerate(game.events, 1) if event.action)]
    blocks = SequenceMatcher(None, action_codes(other), action_codes(game), autojunk=False).get_matching_blocks()
    matching = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    # A game that is cut short has all its later comments at the cut.
    elsewhere = {line for event in game.events for line in event.comment.splitlines()} if other.faults else set()
    number = -1
    for other_number, event in enumerate(event for event in other.events if event.action):
        number = matching.get(other_number, min(number + 1, len(places) - 2))
        target = game.events[place - 1] if (place := places[number + 1]) else None
        comment = "\n".join(line for line in event.comment.splitlines() if line not in elsewhere)
        game.set_comment(place, _joined(target.comment if target else game.comment, comment))
        if target and _question(target.before) == _question(event.before):
            game.set_opinions(place, merged_opinions(target.opinions, event.opinions))
    return game


def _question(position: Position) -> tuple[object, ...]:
    return position.board, position.dice, position.doubled, position.cube, position.match_length


def _joined(comment: str, other: str) -> str:
    """All the lines of both."""
    lines, other_lines = comment.splitlines(), other.splitlines()
    if set(other_lines) <= set(lines):
        return comment
    return (
        other if set(lines) <= set(other_lines) else "\n".join([comment, *(x for x in other_lines if x not in lines)])
    )


def _moves(match: Match) -> list[object]:
    return [(action_codes(game), game.result) for game in match.games]


def _notes(match: Match) -> Counter[object]:
    holders: list[GameRecord | Event] = [*match.games, *(event for game in match.games for event in game.events)]
    return Counter(note for holder in holders for note in (holder.comment, *holder.opinions) if note)
