"""Lines of JSON whose last field is the checksum of all that stands before it."""

import zlib

from msgspec import Struct, json

_FIELD = b',"crc32":'


def checked_line(record: Struct) -> bytes:
    fields = json.encode(record).removesuffix(b"}")
    return b"%b%b%d}\n" % (fields, _FIELD, zlib.crc32(fields))


def has_checksum(line: bytes) -> bool:
    return _FIELD in line


def verified(line: bytes) -> bytes:
    fields, _, checksum = line.strip().rpartition(_FIELD)
    if checksum != b"%d}" % zlib.crc32(fields):
        raise ValueError("its checksum does not match")
    return line
