"""A command as it was typed, and the tables in which modules list the commands that they carry out."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from barpoint.protocol.evalcontext import SWITCHES

from .refusals import Refusal

if TYPE_CHECKING:
    from .session import Session

INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
REAL = re.compile(r"\+?(?:[0-9]{1,9}\.?[0-9]*|\.[0-9]+)(?:e-[0-9]+)?", re.IGNORECASE)


class Call(NamedTuple):
    command: str  # its keywords in full
    words: list[str]  # its arguments, without their quotes
    text: str = ""  # its arguments as they were typed
    player: str = ""  # whom `set player` names

    @property
    def keyword(self) -> str:
        return self.command.split()[-1]

    @property
    def word(self) -> str:
        return self.words[0] if self.words else ""

    def switch(self) -> bool:
        word = self.word.lower()
        if not word:
            raise Refusal(f"You must specify whether to set '{self.command.removeprefix('set ')}' on or off.")
        # Only `on` and `off` cannot be shortened.
        for name, meaning in SWITCHES.items():
            if name == word or (name.startswith(word) and not name.startswith("o")):
                return meaning
        raise Refusal(f"Illegal keyword `{self.word}'.")

    def number(self, allowed: range, what: str) -> int:
        if not INTEGER.fullmatch(self.word) or int(self.word) not in allowed:
            raise Refusal(f"You must specify {what}, from {allowed[0]} to {allowed[-1]}.")
        return int(self.word)

    def real(self, what: str) -> float:
        if not REAL.fullmatch(self.word):
            raise Refusal(f"You must specify {what}, such as 0.05.")
        return float(self.word)

    def path(self) -> Path:
        if not self.word:
            raise Refusal(f"You must specify a file (see `help {self.command}').")
        return Path(os.path.expanduser(" ".join(self.words)))


# What it returns is printed.
Handler = Callable[["Session", Call], str | None]


class Command(NamedTuple):
    run: Handler
    summary: str  # empty to leave it out of the help


class Commands(dict[str, Command]):
    def add(self, summary: str, *names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.update(dict.fromkeys(names, Command(handler, summary)))
            return handler

        return register
