"""How SGF spells properties and points. White is seat 0, and the letters a to x are White's points 1 to 24."""

import re
from collections.abc import Iterable

from barpoint.engine.opinions import Steps
from barpoint.engine.rules.board import BAR

COLOURS = "WB"
SEATS = {colour: seat for seat, colour in enumerate(COLOURS)}


def written(name: str, *values: str) -> str:
    """A property; nothing if it has no values."""
    escaped = (re.sub(r"([\\\]])", r"\\\1", value) for value in values)
    return name + "".join(f"[{value}]" for value in escaped) if values else ""


def unescaped(value: str) -> str:
    """A backslash before a line break joins the lines."""
    return re.sub(r"\\(?:\r\n?|\n\r?|(.))", r"\1", value) if "\\" in value else value


def letter_of(point: int, seat: int) -> str:
    return {BAR: "y", 0: "z"}.get(point) or chr(ord("a") - 1 + (BAR - point if seat else point))


def point_of(letter: str, seat: int) -> int:
    point = ord(letter) - ord("a") + 1
    return {"y": BAR, "z": 0}.get(letter, BAR - point if seat else point)


def step_letters(steps: Iterable[tuple[int, int]], seat: int) -> str:
    return "".join(letter_of(point, seat) for step in steps for point in step)


def read_steps(letters: str, seat: int) -> Steps:
    points = [point_of(letter, seat) for letter in letters]
    return tuple(zip(points[::2], points[1::2], strict=True))
