"""Commands that name the players, and say which are the computer."""

from .commands import Call, Commands
from .refusals import Refusal
from .session import BOTH, Session

commands = Commands()


def seats_named(session: Session, call: Call) -> tuple[int, ...]:
    if (seat := session.seat_named(call.player)) is None:
        raise Refusal(f"Unknown player `{call.player}' (see `help set player').")
    return (0, 1) if seat == BOTH else (seat,)


@commands.add("Give a seat to the computer or to a human", "set player gnubg", "set player human")
def _set_kind(session: Session, call: Call) -> None:
    for seat in seats_named(session, call):
        if call.keyword == "gnubg":
            session.settings.computer_seats.add(seat)
            session.say(f"Moves for {session.names[seat]} will now be played by barpoint.")
        else:
            session.settings.computer_seats.discard(seat)
            session.say(f"Moves for {session.names[seat]} must now be entered manually.")


@commands.add("Name a player", "set player name")
def _set_name(session: Session, call: Call) -> None:
    for seat in seats_named(session, call):
        name = _checked(call.text)
        if session.seat_named(name) == 1 - seat:
            raise Refusal("That name is already in use by the other player.")
        session.names = (name, session.names[1]) if seat == 0 else (session.names[0], name)
        session.say(f"Player {seat} is now known as `{name}'.")


@commands.add("Name the players of new matches", "set defaultnames")
def _set_default_names(session: Session, call: Call) -> str:
    if len(call.words) < 2:
        raise Refusal("You must specify two player names.")
    first, second = map(_checked, call.words[:2])
    if first.casefold() == second.casefold():
        raise Refusal("Player names identical")
    session.settings.default_names = first, second
    when = "This setting will take effect when a new match is started."
    return f"Players will be known as `{first}' and `{second}'.\n {when}"


def _checked(name: str) -> str:
    if not name:
        raise Refusal("You must specify a name to use.")
    if name.lower() in ("0", "1", "both"):
        raise Refusal(f"`{name}' is not a valid name.")
    return name
