"""What the server takes on."""

from dataclasses import dataclass

from barpoint.protocol.files import LARGEST_FILE

LARGEST_BODY = 1_000_000
LARGEST_UPLOAD = LARGEST_FILE
LONGEST_LIST = 1000
UPLOAD_SECONDS = 30
# A request that is expected to need more CPU time than this goes in the slow lane.
QUICK_SECONDS = 0.1


class TooMuch(Exception):
    """A request is beyond a limit, which the message states."""


@dataclass(frozen=True)
class Limits:
    work: float = 120  # the CPU seconds that one call is expected to need
    timeout: float = 600  # seconds, waiting included
    queue: int = 4096  # quick requests
    slow_queue: int = 16  # calls

    def check_work(self, seconds: float) -> None:
        if seconds > self.work:
            raise TooMuch(f"this would take about {seconds:,.0f} CPU seconds, and the limit is {self.work:g}")
