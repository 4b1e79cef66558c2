"""Finds the game trees in SGF text, as version 4 of the format defines them."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from barpoint.engine.errors import InputError

from .sgf_syntax import unescaped

MOST_NODES = 300_000

_START = re.compile(r"\(\s{0,99};")
_START_OF_A_LINE = re.compile(r"(?m)^\W{0,3}\(\s{0,99};\s{0,99}([A-Z]{2}\[)?")
_BACKGAMMON = re.compile(r"G[a-z]{0,9}M[a-z]{0,9}\s{0,99}\[6\]")
_TOKEN = re.compile(r"[();]|[A-Za-z]+|\[((?:[^\\\]]++|\\.)*+)(\]|\\?\Z)", re.DOTALL)
_CHARSET = re.compile(rb"[;\]]\s{0,99}CA\s{0,99}\[([\w -]{1,30})\]")


@dataclass(slots=True)
class Node:
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return re.sub(r"\r\n?|\n\r", "\n", self._first(name)).strip()

    def simple_text(self, name: str) -> str:
        """The format takes a tab or a line break in such a value for a space."""
        return re.sub(r"\r\n|\n\r|[\t\n\v\f\r]", " ", self._first(name)).strip()

    def _first(self, name: str) -> str:
        return (self.values.get(name) or [""])[0]


class Tree(NamedTuple):
    main_line: list[Node]
    is_whole: bool
    has_side_lines: bool


def looks_like_sgf(text: str) -> bool:
    start = _START_OF_A_LINE.search(text)
    return bool(start and (start[1] or _BACKGAMMON.search(text)))


def stated_encoding(content: bytes) -> str | None:
    """The one that an SGF file names, unless an editor has plainly saved it as UTF-8 since."""
    if (named := _CHARSET.search(content)) and content.decode(errors="ignore").encode() != content:
        with suppress(LookupError, ValueError):
            content.decode(encoding := named[1].decode().strip())
            # Windows programs give this name to their own code page, which has more letters.
            return None if codecs.lookup(encoding).name == "iso8859-1" else encoding
    return None


def read_trees(text: str) -> Iterator[Tree]:
    nodes: list[Node] = []
    values: list[str] | None = None
    depth, line, read, node_count, in_main_line = 0, 1, 0, 0, True
    has_side_lines = False
    # What comes before the first tree, such as the head of an email, may have brackets of its own.
    start = _START.search(text)
    for token in _TOKEN.finditer(text, start.start() if start else 0):
        if token[0] == "(":
            depth += 1
            has_side_lines = not in_main_line
        elif token[0] == ")" and depth:
            depth -= 1
            in_main_line = not depth
            if nodes and not depth:
                yield Tree(nodes, True, has_side_lines)
                nodes = []
        elif not depth or not in_main_line:
            continue
        elif token[0] == ";":
            if (node_count := node_count + 1) > MOST_NODES:
                raise InputError(f"it has more than the limit of {MOST_NODES:,} SGF nodes")
            line += text.count("\n", read, token.start())
            read = token.start()
            nodes.append(Node(line))
            values = None
        elif token[2] == "]":
            if values is not None:
                values.append(unescaped(token[1]))
        elif nodes and token[1] is None:
            # Before version 4 a name could be spelt out, as in `AddWhite`.
            name = token[0] if token[0].isupper() else "".join(filter(str.isupper, token[0]))
            values = nodes[-1].values.setdefault(name, [])
    if nodes:
        yield Tree(nodes, False, has_side_lines)
