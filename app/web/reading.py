"""Reads the JSON and the links that the page sends."""

import re
from collections.abc import Mapping
from typing import Annotated, TypeVar

import msgspec

from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import LARGEST_ID
from barpoint.engine.errors import InputError

_Value = TypeVar("_Value")

Index = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_ID)]


class PageRequest(msgspec.Struct, forbid_unknown_fields=True):
    pass


def read_json(text: str | bytes, kind: type[_Value], subject: str = "the request") -> _Value:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        # The library's message speaks of types, and ends with the path of the field.
        field = re.search(r"\.(\w+)[^.]*`$", str(error))
        reason = f"its {field[1]} is not a possible one" if field else error
        raise InputError(f"{subject} cannot be read: {reason}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{subject} cannot be read: {error}") from error


def read_link(query: Mapping[str, str], kind: type[_Value]) -> _Value:
    try:
        return msgspec.convert(dict(query), kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"its filters cannot be read: {error}") from error


def read_filters(query: Mapping[str, str]) -> Filters:
    return read_link(query, Filters)
