"""The container of eXtreme Gammon's files: a header, a thumbnail, zlib members, their index and a trailer."""

import struct
import zlib
from collections.abc import Container

from barpoint.engine.errors import InputError
from barpoint.protocol.files import unpack

MAGIC = b"RGMH"
DAMAGED = "this XG file is damaged or truncated"
# About 20,000 turns.
MOST_UNPACKED = 100_000_000

# The stored sizes of the index and of all members, and whether the index is compressed.
_TRAILER = struct.Struct("<12x3i12x")
# A member's name, stored size, start and CRC-32, and whether it is stored as it is.
_INDEX_ENTRY = struct.Struct("<256p260x2iI?3x")
_MOST_INDEX = 1_000_000


def read_members(content: bytes, names: Container[bytes]) -> dict[bytes, bytes]:
    """Those of the named members that the file has."""
    members = {}
    try:
        index_size, members_size, index_is_packed = _TRAILER.unpack(content[-_TRAILER.size :])
        index_start = len(content) - _TRAILER.size - index_size
        index = content[index_start : -_TRAILER.size]
        for entry in _INDEX_ENTRY.iter_unpack(unpack(index, _MOST_INDEX) if index_is_packed else index):
            name, stored_size, start, checksum, is_plain = entry
            if name in names and name not in members:
                stored = content[index_start - members_size + start :][:stored_size]
                members[name] = stored if is_plain else unpack(stored, MOST_UNPACKED)
                if zlib.crc32(members[name]) != checksum:
                    raise InputError(DAMAGED)
    except (struct.error, zlib.error) as error:
        raise InputError(DAMAGED) from error
    return members
