"""Lines of JSON with a checksum of their values, which holds however the JSON is spaced or escaped."""

import zlib
from typing import Any

from msgspec import Struct, json

_FIELD = "crc32"


def checked_line(record: Struct) -> bytes:
    line = json.encode(record)
    return b'%b,"%b":%d}\n' % (line.removesuffix(b"}"), _FIELD.encode(), _checksum(json.decode(line)))


def has_checksum(line: bytes) -> bool:
    return f'"{_FIELD}"'.encode() in line


def verified(line: bytes) -> bytes:
    fields = json.decode(line, type=dict)
    if fields.pop(_FIELD, None) != _checksum(fields):
        raise ValueError("its checksum does not match")
    return line


def _checksum(fields: dict[str, Any]) -> int:
    return zlib.crc32(json.encode(fields, order="sorted"))
