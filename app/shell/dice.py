"""Dice that the user gives."""

import re
from pathlib import Path

from barpoint.engine.rules.dice import Dice
from barpoint.protocol.files import read_bytes

from .refusals import Refusal
from .terminal import Terminal


class ManualDice:
    name = "manual dice"

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def roll(self) -> Dice:
        while len(faces := re.findall("[1-6]", self._terminal.read("Enter dice: "))) < 2:
            self._terminal.say("You must enter two numbers between 1 and 6.")
        return int(faces[0]), int(faces[1])


class FileDice:
    name = "read from file"

    def __init__(self, path: Path, terminal: Terminal) -> None:
        self._path, self._terminal = path, terminal
        self._faces, self._used = re.sub(rb"[^1-6]", b"", read_bytes(path)).decode(), 0
        if not self._faces:
            raise Refusal(f"{path} has none of the digits 1 to 6.")

    def roll(self) -> Dice:
        return self._die(), self._die()

    def _die(self) -> int:
        if self._used == len(self._faces):
            self._terminal.say(f"Rewinding dice file ({self._path})")
            self._used = 0
        self._used += 1
        return int(self._faces[self._used - 1])
