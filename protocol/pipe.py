"""The line protocol: a position a line in, a reply a line out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO, TextIO

from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.position import Position

from .hint_json import error_line, hint_lines
from .hint_text import hint_summaries
from .lines import TOO_LONG, waiting_lines

# By plies: the most lines answered together, so that replies to a long file keep coming.
_BATCH_LINES = (4096, 256, 48, 4)


@dataclass(frozen=True)
class HintPipe:
    read: Callable[[str], Position]
    answer: Callable[[list[Position]], list[Hint]]
    plies: int
    as_json: bool

    def serve(self, source: BinaryIO, sink: TextIO) -> int:
        """Returns how many lines were refused."""
        refused = lines_read = 0
        size = _BATCH_LINES[self.plies]
        for lines in waiting_lines(source):
            questions = {
                number: self._question(line)
                for number, line in enumerate(lines, lines_read + 1)
                if line is None or (line and not line.startswith("#"))
            }
            lines_read += len(lines)
            refused += sum(isinstance(question, str) for question in questions.values())
            pending = list(questions.items())
            for start in range(0, len(pending), size):
                sink.write(self._replies(pending[start : start + size]))
                sink.flush()
        return refused

    def _question(self, line: str | None) -> Position | str:
        try:
            return TOO_LONG if line is None else self.read(line)
        except InputError as error:
            return str(error)

    def _replies(self, questions: list[tuple[int, Position | str]]) -> str:
        asked = {number: question for number, question in questions if isinstance(question, Position)}
        hints = self.answer(list(asked.values()))
        answers = iter(hint_lines(hints, asked) if self.as_json else hint_summaries(hints))
        replies = [
            self._refusal(text, number) if isinstance(text, str) else next(answers) for number, text in questions
        ]
        return "\n".join(replies) + "\n"

    def _refusal(self, reason: str, line: int) -> str:
        return error_line(reason, line) if self.as_json else f"error: line {line}: {reason}"
