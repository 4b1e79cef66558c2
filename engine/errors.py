class BarpointError(Exception):
    """A failure whose message is written for the user."""


class InputError(BarpointError, ValueError):
    """Text, a position or a file that cannot be used as it is."""
