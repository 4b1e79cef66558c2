"""Commands that start a game and move it on. The user plays both sides."""

from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Act, Game
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.protocol.notation import find_play
from barpoint.protocol.output.diagram import plural

from .keywords import read_number
from .state import Commands, State

commands = Commands()

_DEFAULT_MATCH_LENGTH = 7
_CUBE_ACTS = {"double": Act.DOUBLE, "take": Act.TAKE, "accept": Act.TAKE, "beaver": Act.BEAVER, "redouble": Act.BEAVER}
_CUBE_ACTS |= dict.fromkeys(("drop", "pass", "reject"), Act.PASS)


@commands.add("Start a game at the current score", "new game")
def _new_game(state: State, command: str, words: list[str]) -> str:
    first, second = state.dice.sample(range(1, 7), 2)
    game = Game(replace(state.rules, jacoby=state.rules.jacoby and not state.rules.match_length))
    game.open_with(int(second > first), (first, second))
    state.load(game.position)
    return f"{state.names[0]} rolls {first}, {state.names[1]} rolls {second}.\n{state.board()}"


@commands.add("Start a match or a money session", "new match", "new session")
def _new_match(state: State, command: str, words: list[str]) -> str:
    length = 0
    if command == "new match":
        length = read_number(words, range(LONGEST_MATCH + 1), "a match length") if words else _DEFAULT_MATCH_LENGTH
    state.rules = replace(state.rules, match_length=length, score=(0, 0), crawford=False)
    state.games_played = 0
    kind = f"{plural(length, 'point')} match" if length else "session"
    return f"A new {kind} has been started.\n{_new_game(state, command, [])}"


@commands.add("Roll the dice", "roll")
def _roll(state: State, command: str, words: list[str]) -> str:
    game = Game(state.current())
    game.roll((state.dice.randint(1, 6), state.dice.randint(1, 6)))
    return _carry_on(state, game)


@commands.add("Make a play; with no argument, pass a blocked roll", "move")
def _move(state: State, command: str, words: list[str]) -> str:
    position = state.current()
    if not position.dice:
        raise InputError("You must roll the dice before you can move.")
    game = Game(position)
    try:
        game.play(*find_play(position.board, position.dice, " ".join(words)))
    except InputError as error:
        raise InputError(f"Illegal or unparsable move: {error}.") from error
    return _carry_on(state, game)


@commands.add("Offer or answer a double", *_CUBE_ACTS)
def _use_cube(state: State, command: str, words: list[str]) -> str:
    if not state.cube_in_use:
        raise InputError("The cube is disabled (see `help set cube use').")
    position = state.current()
    game = Game(position)
    act = Act.DOUBLE if command == "redouble" and not position.doubled else _CUBE_ACTS[command]
    game.act_on_cube(act)
    news = {
        Act.DOUBLE: "doubles",
        Act.TAKE: f"accepts the cube at {game.position.cube}",
        Act.BEAVER: f"accepts and immediately redoubles to {game.position.cube}",
        Act.PASS: f"refuses the cube and gives up {plural(position.cube, 'point')}",
    }
    return f"{state.names[position.decider]} {news[act]}.\n{_carry_on(state, game)}"


def _carry_on(state: State, game: Game) -> str:
    if game.winner is None:
        state.load(game.position)
        return state.board()
    size = ("single game", "single game", "gammon", "backgammon")[game.margin]
    news = f"{state.names[game.winner]} wins a {size} and {plural(game.points, 'point')}."
    following = game.next_game()
    state.position = None
    state.games_played += 1
    if following is None:
        state.rules = replace(state.rules, score=(0, 0), crawford=False)
        return f"{news}\n{state.names[game.winner]} has won the match."
    state.rules = replace(state.rules, score=following.start.score, crawford=following.start.crawford)
    return news
