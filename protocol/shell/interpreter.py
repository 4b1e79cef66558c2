"""Reads gnubg commands and runs them."""

import copy
import re
from collections.abc import Iterable
from typing import TextIO

from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.pipe.lines import TOO_LONG

from . import playing, queries, settings, setup
from .keywords import UnknownKeyword, split_command
from .state import Commands, State

_COMMANDS = Commands(playing.commands | queries.commands | setup.commands | settings.commands)


@_COMMANDS.add("List the commands that begin with the given words", "help", "?")
def _help(state: State, command: str, words: list[str]) -> str:
    rows = [
        f"{name:<46}\t{summary}"
        for name, (_, summary) in sorted(_COMMANDS.items())
        if summary and all(keyword.startswith(word.lower()) for keyword, word in zip(name.split(), words, strict=False))
    ]
    return "\n".join(["Available commands:", *rows]) if rows else f"No help available for topic `{' '.join(words)}'."


@_COMMANDS.add("Leave the shell", "quit", "exit")
def _quit(state: State, command: str, words: list[str]) -> str:
    state.finished = True
    return ""


class Shell:
    def __init__(self, engine: Engine, user: str) -> None:
        self._state = State(engine, ("gnubg", user))

    def run(self, line: str) -> str:
        """Returns what the command prints. If it raises InputError, nothing has changed."""
        if not line or line.startswith("#"):
            return ""
        command, words = ("move", line.split()) if re.match(r"\d|bar/", line.lower()) else split_command(line)
        if command not in _COMMANDS:
            raise InputError(f"barpoint does not support `{command}'.")
        state = copy.copy(self._state)
        output = _COMMANDS[command].run(state, command, words)
        self._state = state
        return output

    def serve(self, lines: Iterable[str | None], sink: TextIO, complaints: TextIO, prompts: bool) -> None:
        """As in gnubg, only an unknown keyword goes to `complaints`; wrappers look for the rest in `sink`."""
        self._prompt(sink, prompts)
        for line in lines:
            try:
                if line is None:
                    raise InputError(TOO_LONG)
                if output := self.run(line):
                    print(output, file=sink, flush=True)
            except UnknownKeyword as error:
                print(error, file=complaints, flush=True)
            except InputError as error:
                message = str(error)
                print(message if message.endswith(".") else f"Error: {message}.", file=sink, flush=True)
            if self._state.finished:
                return
            self._prompt(sink, prompts)

    def _prompt(self, sink: TextIO, wanted: bool) -> None:
        if wanted:
            state = self._state
            player = state.names[state.position.decider] if state.position else "No game"
            print(state.prompt or f"({player}) ", end="", file=sink, flush=True)
