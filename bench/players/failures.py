"""The ways in which a player can fail to answer."""

from enum import StrEnum

from barpoint.engine.errors import BarpointError

# After so many failures with no good answer between them, a player is given up.
MOST_FAILURES_IN_A_ROW = 10


class Fault(StrEnum):
    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"


class Failure(BarpointError):
    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault
