"""Reads the JSON that the page sends."""

from typing import Annotated, TypeVar

import msgspec

from barpoint.analysis.library.matches import LARGEST_ID
from barpoint.engine.errors import InputError

_Value = TypeVar("_Value")

Index = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_ID)]


class Request(msgspec.Struct, forbid_unknown_fields=True):
    pass


def read_json(text: str | bytes, kind: type[_Value], subject: str = "the request") -> _Value:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{subject} cannot be read: {error}") from error
