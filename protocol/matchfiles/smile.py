"""Decodes Smile, the binary JSON in which BGBlitz saves. The first byte of each value says what follows."""

import struct
from typing import Any

MAGIC = b":)\n"

_CONSTANTS = {0x20: "", 0x21: None, 0x22: False, 0x23: True}
_ARRAY, _ARRAY_END, _OBJECT, _OBJECT_END, _TEXT_END = range(0xF8, 0xFD)
# Names and short texts are numbered as they come, so that a repeat can refer back. A full table starts again.
_MOST_SHARED = 1024


def decode_smile(content: bytes) -> Any:
    """Raises ValueError, IndexError or RecursionError if it is damaged."""
    if not content.startswith(MAGIC):
        raise ValueError("this is not Smile")
    return _Decoder(content).value()


class _Decoder:
    def __init__(self, content: bytes) -> None:
        # A byte of flags follows the magic.
        self._content, self._at = content, len(MAGIC) + 1
        self._names: list[str] = []
        self._texts: list[str] = []

    def value(self) -> Any:
        token = self._byte()
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if 0xC0 <= token < 0xE0:
            return _signed(token - 0xC0)
        if token in (0x24, 0x25):
            return _signed(self._whole_number())
        if token in (0x28, 0x29):
            return self._float(">f" if token == 0x28 else ">d")
        if 0x40 <= token < 0xC0:
            # ASCII, and then other text, which has at least two bytes.
            return _shared(self._texts, self._text(token - 0x3F if token < 0x80 else token - 0x7E))
        if token in (0xE0, 0xE4):
            return self._long_text()
        if 0x01 <= token < 0x20 or 0xEC <= token < 0xF0:
            return self._texts[token - 1 if token < 0x20 else (token - 0xEC) << 8 | self._byte()]
        if token == _ARRAY:
            items = []
            while not self._ends(_ARRAY_END):
                items.append(self.value())
            return items
        if token == _OBJECT:
            fields = {}
            while not self._ends(_OBJECT_END):
                name = self._name()
                fields[name] = self.value()
            return fields
        raise ValueError(f"no value begins with {token:#x}")

    def _name(self) -> str:
        token = self._byte()
        if token == 0x20:
            return ""
        if 0x40 <= token < 0x80 or 0x30 <= token < 0x34:
            return self._names[token - 0x40 if token >= 0x40 else (token - 0x30) << 8 | self._byte()]
        if 0x80 <= token < _ARRAY:
            return _shared(self._names, self._text(token - 0x7F if token < 0xC0 else token - 0xBE))
        if token == 0x34:
            return _shared(self._names, self._long_text())
        raise ValueError(f"no name begins with {token:#x}")

    def _byte(self) -> int:
        self._at += 1
        return self._content[self._at - 1]

    def _ends(self, token: int) -> bool:
        is_end = self._content[self._at] == token
        self._at += is_end
        return is_end

    def _whole_number(self) -> int:
        """Seven bits in a byte, until one that has its high bit set, and six more. No number has over 64."""
        number = 0
        for _ in range(10):
            if (byte := self._byte()) & 0x80:
                return number << 6 | byte & 0x3F
            number = number << 7 | byte
        raise ValueError("a number is too long")

    def _float(self, form: str) -> float:
        """Seven bits in a byte."""
        size, bits = struct.calcsize(form), 0
        for _ in range(8 * size // 7 + 1):
            bits = bits << 7 | self._byte() & 0x7F
        return struct.unpack(form, (bits % (1 << 8 * size)).to_bytes(size))[0]

    def _text(self, size: int) -> str:
        self._at += size
        return self._content[self._at - size : self._at].decode(errors="replace")

    def _long_text(self) -> str:
        text = self._text(self._content.index(_TEXT_END, self._at) - self._at)
        self._at += 1
        return text


def _signed(number: int) -> int:
    """The lowest bit is the sign."""
    return -(number >> 1) - 1 if number & 1 else number >> 1


def _shared(table: list[str], text: str) -> str:
    if len(table) == _MOST_SHARED:
        table.clear()
    table.append(text)
    return text
