"""Dice that the user types in."""

import re

from barpoint.engine.rules.dice import Dice

from .terminal import Terminal


class ManualDice:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def roll(self) -> Dice:
        while len(faces := re.findall("[1-6]", self._terminal.read("Enter dice: "))) < 2:
            self._terminal.say("You must enter two numbers between 1 and 6.")
        return int(faces[0]), int(faces[1])
