"""Errors in gnubg's words, which wrappers match."""

from barpoint.engine.errors import InputError


class Refusal(InputError):
    """Printed as it is, on stdout."""


class Complaint(Refusal):
    """One of the few that gnubg prints on stderr."""


class Unsupported(Refusal):
    def __init__(self, *words: str) -> None:
        super().__init__(f"barpoint does not support `{' '.join(filter(None, words))}'.")
