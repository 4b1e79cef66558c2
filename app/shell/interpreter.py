"""Reads gnubg's commands and runs them."""

import re
from functools import cache
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.protocol.lines import split_lines
from barpoint.protocol.output.diagram import pip_counts

from . import fixed, ids, navigation, players, playing, queries, scoring, searches, settings, setup, showing, variations
from .automatic import carry_on
from .commands import Call, Commands
from .keywords import parse_command
from .refusals import Complaint, Refusal, Unsupported
from .session import Session
from .state import Phase

commands = Commands()
_QUICK = fixed, ids, navigation, players, playing, queries, scoring, searches, settings, setup, showing, variations
for _module in _QUICK:
    commands.update(_module.commands)


@cache
def all_commands() -> Commands:
    """Adds the commands that are slow to import, and of no use to a wrapper that wants one hint."""
    from . import files, marked_rollouts, marking, reviews, rollouts, serving

    every = Commands(commands)
    for module in (files, marked_rollouts, marking, reviews, rollouts, serving):
        every.update(module.commands)
    return every


def run_command(session: Session, line: str) -> None:
    """Runs it alone. An error is printed, not raised."""
    if not line or line.startswith("#"):
        return
    with session.terminal.reporting():
        if line.startswith(">"):
            raise Refusal(f"{Unsupported('>')} Put the code in a file, and use `load python' or -p.")
        run_call(session, parse_command(line))


def run_call(session: Session, call: Call) -> None:
    with session.terminal.reporting():
        if not (command := commands.get(call.command) or all_commands().get(call.command)):
            raise Unsupported(call.command)
        try:
            output = command.run(session, call)
        except OSError as error:
            # A file that cannot be used must not end the shell, and the match with it.
            if error.filename is None:
                raise
            raise Complaint(f"{error.filename}: {error.strerror}") from error
        if output:
            session.say(output)


def run_line(session: Session, line: str) -> None:
    """Runs a command, and then whatever it has left for the computer to do."""
    run_command(session, line.strip())
    with session.terminal.reporting():
        carry_on(session)


def serve(session: Session) -> None:
    """Runs commands until the input ends. On a terminal, Ctrl-C stops only the command that is running."""
    terminal = session.terminal
    while True:
        try:
            with terminal.reporting():
                run_line(session, terminal.read(_prompt(session) if terminal.interactive else ""))
        except KeyboardInterrupt:
            if not terminal.interactive:
                raise
            session.turn_has_ended = False
            session.say("")


def _prompt(session: Session) -> str:
    state = session.state
    player = {Phase.NO_GAME: "No game", Phase.PLAYING: session.names[state.turn]}.get(state.phase, "Game over")
    values = {
        "p": player,
        "c": "{}:{}".format(*pip_counts(state.position)) if state.phase else player,
        "s": "{}:{}".format(*state.position.score),
        "v": showing.GNUBG_VERSION,
    }
    return re.sub(r"\\(.?)", lambda escape: values.get(escape[1].lower(), escape[1]), session.settings.prompt)


def run_file(session: Session, path: Path) -> None:
    from barpoint.protocol.files import NothingFound, read_text

    try:
        lines = split_lines(read_text(path))
    except NothingFound as error:
        raise InputError(f"{path} is not a text file") from error
    if path.resolve() in session.open_files:
        raise Refusal(f"{path} is already being run.")
    session.open_files.append(path.resolve())
    try:
        for line in session.terminal.run_through(map(str.strip, lines)):
            run_command(session, line)
    finally:
        session.open_files.pop()


@commands.add("Run the commands in a file", "load commands")
def _load_commands(session: Session, call: Call) -> None:
    run_file(session, call.path())


@commands.add("Run a Python script that uses the gnubg module", "load python")
def _load_python(session: Session, call: Call) -> None:
    from .python.script import run_script

    run_script(session, call.path(), run_line)


@commands.add("List the commands that begin with the given words", "help", "?")
def _help(session: Session, call: Call) -> str:
    rows = [
        f"{name.replace('set player', 'set player N'):<46}\t{summary}"
        for name, (_, summary) in sorted(all_commands().items())
        if summary and all(map(str.startswith, name.split(), call.text.lower().split()))
    ]
    return "\n".join(["Available commands:", *rows]) if rows else f"No help available for topic `{call.text}'."


@commands.add("Leave the shell", "quit", "exit")
def _quit(session: Session, call: Call) -> None:
    if not session.terminal.interactive or session.may_discard_match():
        raise SystemExit
