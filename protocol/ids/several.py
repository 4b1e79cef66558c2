"""Cuts a line with several IDs into a piece for each, with the words that belong to it."""

import re
from itertools import pairwise

from .id_line import id_spans
from .words import names_dice

# What stands before an ID and is not about the one before it: a number in a list, or a label.
_INTRODUCTION = re.compile(
    r"(?i)(?:(?<!\w)\(?\d+\)\s*|(?<!\S)\d+:\s+|(?<!\S)\d\.\s+|#\d+\W*)?(?:(?:gnu ?bg|position)[ _-]?id\W*)?$",
)
_ROLL_AND_COLON = re.compile(r"(?<![\w:])([1-6][1-6]): ")
_LONGEST_INTRODUCTION = 40


def pieces_of(line: str) -> list[str]:
    spans = id_spans(line)
    if len(spans) < 2:
        return [line]
    # The first ID shows on which side the writer puts the dice.
    if all(_ROLL_AND_COLON.fullmatch(line[max(start - 4, 0) : start]) for start, _ in spans):
        line = _ROLL_AND_COLON.sub(r"dice \1 ", line)
        spans = id_spans(line)
    if names_dice(line[: spans[0][0]]):
        cuts = [end for _, end in spans[:-1]]
    else:
        cuts = [
            _start_of_piece(line, max(end, start - _LONGEST_INTRODUCTION), start)
            for (_, end), (start, _) in pairwise(spans)
        ]
    return [line[start:end].strip(" \t,;") for start, end in pairwise([0, *cuts, len(line)])]


def _start_of_piece(line: str, earliest: int, id_start: int) -> int:
    introduction = _INTRODUCTION.search(line, earliest, id_start)
    return introduction.start() if introduction else id_start
