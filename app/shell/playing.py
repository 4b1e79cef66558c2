"""Commands that start a game and move it on."""

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LONGEST_MATCH, Act, Decision, Position
from barpoint.protocol.notation import find_play
from barpoint.protocol.output.words import GAME_SIZES, plural

from . import turns
from .automatic import computer_turn
from .commands import Call, Commands
from .refusals import Complaint, Refusal
from .session import NO_GAME, Session
from .state import MatchState, Phase

commands = Commands()

_RESIGNATIONS = {"single": 1, "normal": 1, "gammon": 2, "backgammon": 3, "1": 1, "2": 2, "3": 3}


@commands.add("Start a game at the current score", "new game")
def _new_game(session: Session, call: Call) -> None:
    if session.state.match_is_over:
        raise Refusal("The match is already over.")
    discards = session.state.phase == Phase.PLAYING or not session.cursor.is_at_end
    question = "Are you sure you want to start a new game, and discard the rest of the match?"
    if discards and session.settings.confirm_new and not session.confirms(question):
        return
    session.last_roll = None
    turns.open_game(session, replacing=discards)
    if session.state.turn in session.settings.computer_seats:
        computer_turn(session)
    else:
        session.show_board()


@commands.add("Start a match or a money session", "new match", "new session")
def _new_match(session: Session, call: Call) -> None:
    settings, length = session.settings, 0
    if call.keyword == "match":
        length = call.number(range(LONGEST_MATCH + 1), "a match length") if call.words else settings.default_length
    if not session.may_discard_match():
        return
    session.clear_match()
    session.state = MatchState(Position(match_length=length, jacoby=settings.jacoby, cube_limit=settings.cube_limit))
    if length:
        session.names = settings.default_names
    session.say(f"A new {plural(length, 'point') + ' match' if length else 'session'} has been started.")
    _new_game(session, call)


@commands.add("Make the computer take its turn", "play")
def _play(session: Session, call: Call) -> None:
    if session.playing().turn not in session.settings.computer_seats:
        raise Refusal("It's not the computer's turn to play.")
    computer_turn(session)


def _humans_turn(session: Session, no_game: str = NO_GAME) -> MatchState:
    if session.playing(no_game).turn in session.settings.computer_seats:
        raise Refusal("It is the computer's turn -- type `play' to force it to move immediately.")
    if session.cursor.next_event:
        if not session.confirms("The current move is not the last in the match.\nDiscard the rest of it?"):
            raise Refusal("The match is left as it was.")
        session.last_roll = None
    return session.state


@commands.add("Roll the dice", "roll")
def _roll(session: Session, call: Call) -> None:
    state = _humans_turn(session)
    if state.position.doubled:
        raise Refusal(f"Please wait for {session.names[state.turn]} to consider the cube before moving.")
    if state.resignation:
        raise Refusal("Please resolve the resignation first.")
    if state.position.dice:
        raise Refusal("You have already rolled the dice.")
    turns.roll_for_human(session)


@commands.add("Make a play; with no argument, a forced one", "move")
def _move(session: Session, call: Call) -> None:
    state = _humans_turn(session)
    if not state.position.dice:
        raise Refusal("You must roll the dice before you can move.")
    if state.resignation:
        raise Refusal(f"Please wait for {session.names[state.turn]} to consider the resignation before moving.")
    legal = turns.legal_plays(session)
    if call.text:
        try:
            chosen = find_play(state.position.board, state.position.dice, call.text)
        except InputError as error:
            raise Complaint(f"Illegal or unparsable move. ({error})") from error
        turns.play(session, *chosen)
    elif len(legal) == 1:
        turns.play_for(session, *legal.popitem())
    elif session.settings.automatic_bearoff and (full := turns.full_bearoff(session)):
        turns.play_for(session, *full)
    else:
        raise Refusal("You must specify a move (type `help move' for instructions).")


@commands.add("Offer a double", "double")
def _double(session: Session, call: Call) -> None:
    state = _humans_turn(session)
    position = state.position
    if position.crawford:
        raise Refusal("Doubling is forbidden by the Crawford rule (see `help set crawford').")
    if not state.cube_in_use:
        raise Refusal("The doubling cube has been disabled (see `help set cube use').")
    if position.doubled:
        _beaver(session, call)
        return
    if state.turn != position.player:
        raise Refusal("You are only allowed to double if you are on roll.")
    if position.dice:
        raise Refusal("You can't double after rolling the dice -- wait until your next turn.")
    if position.cube_owner == 1 - state.turn:
        raise Refusal("You do not own the cube.")
    if position.decision != Decision.DOUBLE:
        reason = "dead" if position.match_length else "already at its highest supported value "
        raise Refusal(f"The cube is {reason}; you can't double any more.")
    turns.act_on_cube(session, Act.DOUBLE)


def _facing_double(session: Session, verb: str) -> MatchState:
    if session.state.phase != Phase.PLAYING or not session.state.position.doubled:
        raise Refusal(f"The cube must have been offered before you can {verb} it.")
    return _humans_turn(session)


@commands.add("Take a double and redouble at once", "beaver", "redouble")
def _beaver(session: Session, call: Call) -> None:
    allowed = session.settings.beavers
    if session.state.position.match_length:
        raise Refusal("Beavers and Raccoons are not permitted during match play.")
    if not allowed:
        raise Refusal("Beavers are disabled (see `help set beavers').")
    if session.state.position.beavers_made >= allowed:
        limit = "one beaver is" if allowed == 1 else f"{allowed} beavers are"
        raise Refusal(f"Only {limit} permitted (see `help set beavers').")
    _facing_double(session, "redouble")
    if not session.position.may_beaver:
        raise Refusal("The cube is already at its highest supported value ; you can't double any more.")
    turns.act_on_cube(session, Act.BEAVER)


@commands.add("Take a double", "take")
def _take(session: Session, call: Call) -> None:
    _facing_double(session, "take")
    turns.act_on_cube(session, Act.TAKE)


@commands.add("Pass a double", "drop", "pass")
def _drop(session: Session, call: Call) -> None:
    _facing_double(session, "drop")
    turns.act_on_cube(session, Act.PASS)


@commands.add("Offer to resign a normal game, a gammon or a backgammon", "resign")
def _resign(session: Session, call: Call) -> None:
    state = _humans_turn(session, "You must be playing a game if you want to resign it.")
    size = next((size for name, size in _RESIGNATIONS.items() if name.startswith(call.word.lower())), None)
    if size is None:
        raise Refusal(f"Unknown keyword `{call.word}' (see `help resign').")
    if size <= state.declined:
        raise Refusal(
            f"{session.names[1 - state.turn]} has already declined your offer of a {GAME_SIZES[state.declined]}."
        )
    turns.offer_resignation(session, size)


@commands.add("Answer a resignation", "agree", "decline")
def _answer_resignation(session: Session, call: Call) -> None:
    if not _humans_turn(session).resignation:
        raise Refusal("No resignation was offered.")
    (turns.accept_resignation if call.command in ("agree", "accept") else turns.decline_resignation)(session)


@commands.add("Answer a double or a resignation", "accept", "reject")
def _answer_offer(session: Session, call: Call) -> None:
    if session.state.resignation:
        _answer_resignation(session, call)
    elif session.state.position.doubled:
        (_take if call.command == "accept" else _drop)(session, call)
    else:
        raise Refusal(f"You can only {call.command} if the cube or a resignation has been offered.")
