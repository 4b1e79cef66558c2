"""Replays a transcript as a match: settles the rules that it was played by, and checks its scores."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import pairwise

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position, check_score_is_in_table
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.lines import Problem

from .game_replay import GameReplay
from .transcript import UNNAMED, EntryKind, GameTranscript, Transcript, read_rating
from .untagged import variation_by_plays

_SETTINGS = (EntryKind.SET_UP, EntryKind.TURN, EntryKind.CUBE_VALUE, EntryKind.CUBE_OWNER)
_LONGEST_NAME = 200
_NAME_WITH_RATING = re.compile(r"(.+?) ?(?:, ?(\d{3,4}(?:\.\d+)?|0)(?:/\d+)?|\((\d{3,4}(?:\.\d+)?)\))")


@dataclass
class Replayed:
    match: Match
    problems: list[Problem] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)  # what the file leaves open, and how it was taken
    is_partial: bool = False  # the file has moves or analysis that the match lacks
    line: int = 1  # of its first game


def without_option(assumption: str) -> str:
    """For a front end that does not have the command line's options."""
    return assumption.partition(" (--")[0]


def replay(transcript: Transcript) -> Replayed:
    replayed = _replay_as_stated(transcript)
    if replayed.problems and (variation := variation_by_plays(transcript)) != transcript.variation:
        replayed = _replay_as_stated(replace(transcript, variation=variation))
        reason = f"the plays fit its starting position, and not {transcript.variation.title()}'s"
        replayed.assumptions.insert(0, f"{variation.title()}, since {reason}")
    games, replayed.line = replayed.match.games, transcript.games[0].line
    # In place of the tag, a file may set every game up.
    is_set_up = all(game.start.board == Variation.NACKGAMMON.board for game in games)
    for game in games:
        game.variation = Variation.NACKGAMMON if is_set_up else game.variation
    if not any(game.actions or game.over for game in games):
        reason = (
            "line {}: {}".format(*replayed.problems[0])
            if replayed.problems
            else f"line {replayed.line}: it has no moves"
        )
        raise InputError(f"no play of the match could be read ({reason})")
    return replayed


def _replay_as_stated(transcript: Transcript) -> Replayed:
    is_open = transcript.jacoby is None and not transcript.length
    # Where the Jacoby rule is open it is taken as on, as gnubg and XG have it, unless the results say otherwise.
    played = _MatchReplay(replace(transcript, jacoby=transcript.cube_limit > 1) if is_open else transcript)
    if is_open and transcript.cube_limit > 1:
        if played.jacoby_shown == {False}:
            played = _MatchReplay(replace(transcript, jacoby=False))
            played.assume("no Jacoby rule, since a gammon counted with the cube unturned")
        elif played.jacoby_shown:
            played.assume("the Jacoby rule, since a gammon counted as a single game")
        else:
            played.assume("the Jacoby rule, which the file does not mention (--no-jacoby overrules this)")
            played.guess("jacoby")
    return played.replayed


def saved_position(transcript: Transcript) -> GameRecord | None:
    """A game that starts in the position, if setting one up is all that the transcript does."""
    [recorded, *others] = transcript.games
    kinds = [entry.kind for entry in recorded.entries]
    if EntryKind.SET_UP in kinds and kinds[-1] == Act.DOUBLE:
        kinds.pop()
    if others or recorded.result or not kinds or any(kind not in _SETTINGS for kind in kinds):
        return None
    score = recorded.score or (0, 0)
    rules = _rules_of(replace(transcript, beavers=transcript.beavers is not False))
    crawford = bool(recorded.crawford) and score.count(transcript.length - 1) == 1
    played = GameReplay(replace(rules, score=score, crawford=crawford).check(), recorded, transcript.names)
    if played.problems:
        raise InputError(played.problems[0].message.partition("; this game")[0])
    game = played.game
    opinions = game.events[-1].opinions if game.events else game.opinions
    return GameRecord(
        game.position, [], all_comments(transcript.details, game), opinions, variation=transcript.variation
    )


def all_comments(details: Details, game: GameRecord) -> str:
    """For a game that stands for one position."""
    comments = [details.comment, game.comment, *(event.comment for event in game.events)]
    return "\n".join(dict.fromkeys(filter(None, comments)))


def assumed_stakes(transcript: Transcript) -> list[str]:
    """What is taken for the stakes that is not what the file says."""
    assumptions = []
    if transcript.money_reason:
        play = "money play with the Jacoby rule" if transcript.jacoby else "money play"
        assumptions.append(f"{play}, since {transcript.money_reason} (--length overrules this)")
    if transcript.has_unused_analysis:
        assumptions.append("that any analysis stored in the file is for other stakes, so it is left out")
    return assumptions


def _rules_of(transcript: Transcript) -> Position:
    money = not transcript.length
    beavered = any(
        first.kind == Act.DOUBLE and second.kind in (Act.DOUBLE, Act.BEAVER)
        for game in transcript.games
        for first, second in pairwise(game.entries)
    )
    return Position(
        transcript.variation.board,
        match_length=transcript.length,
        jacoby=bool(transcript.jacoby) and money,
        beavers=bool(transcript.beavers) or beavered,
        cube_limit=transcript.cube_limit,
    ).check()


class _MatchReplay:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._rules = transcript, _rules_of(transcript)
        is_partial = transcript.has_side_lines or transcript.has_unused_analysis
        self.replayed = Replayed(_empty_match(transcript), [], assumed_stakes(transcript), is_partial)
        self.jacoby_shown: set[bool] = set()
        self._games = self.replayed.match.games
        self._previous: GameRecord | None = None
        if transcript.money_reason:
            self.guess("length")
        if transcript.crawford_rule is None:
            self.guess("crawford_rule")
        for recorded in transcript.games:
            self._add(recorded)
        self._check_ending()
        if not transcript.length and transcript.beavers is None and self._rules.cube_limit > 1:
            if self._rules.beavers:
                self.assume("beavers, since one was played")
            else:
                self.assume("no beavers, which the file does not mention (--beavers overrules this)")
                self.guess("beavers")

    def guess(self, rule: str) -> None:
        self.replayed.match.guessed |= {rule}

    def assume(self, assumption: str) -> None:
        if assumption not in self.replayed.assumptions:
            self.replayed.assumptions.append(assumption)

    def _add(self, recorded: GameTranscript) -> None:
        is_last = recorded is self._transcript.games[-1]
        if is_last and self._games and not recorded.entries and not recorded.result:
            # Programs begin the next game as soon as one ends.
            return
        try:
            score = self._score_of(recorded)
            start = replace(self._rules, score=score, crawford=self._is_crawford(recorded, score)).check()
            check_score_is_in_table(start)
        except InputError as error:
            self._warn(recorded.line, f"{error}, so this game is left out")
            self._previous, self.replayed.is_partial = None, True
            return
        played = self._play(self._within_the_cube_limit(start, recorded), recorded)
        game = played.game
        game.variation = self._transcript.variation
        self.replayed.problems += played.problems
        self.replayed.is_partial |= not played.followed
        just_begun = self._games and not start.match_length and len(recorded.entries) <= 2
        if not game.over and not (is_last and (self._transcript.is_whole or just_begun)):
            line = recorded.entries[-1].line if recorded.entries else recorded.line
            self._warn(line, f"this game has no result{'; the file may be truncated' if is_last else ''}")
        if game.over and game.position.cube_owner is None and (game.margin > 1 or game.resigned_at):
            if game.points > game.position.cube:
                self.jacoby_shown.add(False)
            elif game.margin and recorded.result:
                self.jacoby_shown.add(True)
        self._games.append(game)
        self._previous = game

    def _play(self, start: Position, recorded: GameTranscript) -> GameReplay:
        """A .mat file shows automatic doubles only by a first double, or a result, that is too large."""
        names = self.replayed.match.names
        played = GameReplay(start, recorded, names)
        if start.match_length or not played.problems or any(e.kind == EntryKind.CUBE_VALUE for e in recorded.entries):
            return played
        cube: float = next((entry.points / 2 for entry in recorded.entries if entry.kind == Act.DOUBLE), 0)
        game = played.game
        if not cube and played.points_by_rules and game.points != game.margin:
            cube = game.points / played.points_by_rules
        if cube not in (2, 4, 8, 16) or cube >= start.cube_limit:
            return played
        self.assume(f"automatic doubles to {cube:.0f} in game {len(self._games) + 1}")
        return GameReplay(replace(start, cube=int(cube)), recorded, names)

    def _score_of(self, recorded: GameTranscript) -> tuple[int, int]:
        previous, score = self._previous, recorded.score
        if previous is None:
            return score or (0, 0)
        # Some programs keep no running score for money.
        if score is None or (score == (0, 0) and not self._rules.match_length):
            return previous.final_score()
        gains = [now - before for now, before in zip(score, previous.start.score, strict=True)]
        if not previous.over and min(gains) == 0 < max(gains):
            previous.end(gains.index(max(gains)), max(gains))
        elif score != previous.final_score():
            self._warn(
                recorded.line,
                "the last game's result and this game's score disagree: {}-{} against {}-{}, which is used".format(
                    *previous.final_score(), *score
                ),
            )
        return score

    def _is_crawford(self, recorded: GameTranscript, score: tuple[int, int]) -> bool:
        match_point, rule = self._rules.match_length - 1, self._transcript.crawford_rule
        if score.count(match_point) != 1 or rule is False:
            return False
        if recorded.crawford is None and self._games and match_point in self._games[-1].start.score:
            return False
        # A file that begins in mid-match may begin after the Crawford game, unless the trailer has yet to score.
        is_surely_first = bool(self._games) or min(score) == 0
        double = next((entry for entry in recorded.entries if entry.kind == Act.DOUBLE), None)
        if double and (recorded.crawford or (recorded.crawford is None and is_surely_first)):
            if rule:
                self._warn(double.line, "this is a double in the Crawford game, which is rated as an ordinary game")
            else:
                self.assume("no Crawford rule, since there is a double in what would be that game")
                self.replayed.match.crawford_rule = False
                self.replayed.match.guessed -= {"crawford_rule"}
        if double or recorded.crawford is not None:
            return not double and bool(recorded.crawford)
        if not is_surely_first:
            self.assume("the first game is the Crawford game")
        elif rule is None:
            self.assume("the Crawford rule, which the file does not mention")
        return True

    def _within_the_cube_limit(self, start: Position, recorded: GameTranscript) -> Position:
        doubles = [entry for entry in recorded.entries if entry.kind in (Act.DOUBLE, Act.BEAVER)]
        allowed = start.cube_limit.bit_length() - 1
        if len(doubles) <= allowed or start.cube_limit == LARGEST_CUBE:
            return start
        self._warn(
            doubles[allowed].line, f"this double passes the cube's limit of {start.cube_limit}, which is set aside"
        )
        return replace(start, cube_limit=LARGEST_CUBE)

    def _check_ending(self) -> None:
        last, transcript = self._transcript.games[-1], self._transcript
        said_to_end = transcript.is_whole or (last.result and last.result.ends_match)
        if (
            transcript.length
            and self._previous
            and self._previous.over
            and self._previous.next_game()
            and not said_to_end
        ):
            line = last.result.line if last.result else last.entries[-1].line if last.entries else last.line
            self._warn(line, "the file ends before the match does; it may be truncated")

    def _warn(self, line: int, message: str) -> None:
        self.replayed.problems.append(Problem(line, message))


def _empty_match(transcript: Transcript) -> Match:
    """Some sites add a player's rating to the name, which would then change with every match."""
    names, ratings = list(transcript.names), list(transcript.details.ratings)
    for seat, name in enumerate(transcript.names):
        names[seat] = name = unicodedata.normalize("NFC", name.strip()[:_LONGEST_NAME]) or UNNAMED[seat]
        if rated := _NAME_WITH_RATING.fullmatch(name):
            names[seat], ratings[seat] = rated[1], ratings[seat] or read_rating(rated[2] or rated[3])
    details = replace(transcript.details, ratings=(ratings[0], ratings[1]))
    return Match((names[0], names[1]), transcript.length, [], details, transcript.crawford_rule is not False)
