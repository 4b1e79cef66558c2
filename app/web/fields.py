"""Checks the values in a request's JSON."""

from typing import Any, TypeVar

from barpoint.engine.errors import InputError

_Value = TypeVar("_Value")
_KINDS = {int: "a whole number", str: "text", bool: "true or false", list: "a list", dict: "an object"}


def field(body: Any, name: str, kind: type[_Value]) -> _Value:
    value = body.get(name) if isinstance(body, dict) else None
    if type(value) is not kind:
        raise InputError(f"{name} must be {_KINDS[kind]}")
    return value


def optional_field(body: dict[str, Any], name: str, kind: type[_Value]) -> _Value | None:
    return None if body.get(name) is None else field(body, name, kind)


def number_field(body: Any, name: str, largest: int) -> int:
    number = field(body, name, int)
    if not 0 <= number <= largest:
        raise InputError(f"{name} must be from 0 to {largest}")
    return number
