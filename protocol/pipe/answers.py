"""The line protocol: a position a line in, a reply a line out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, TextIO

from barpoint.engine.batches import batches
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLLS
from barpoint.protocol.efforts import EXPLANATION_SECONDS
from barpoint.protocol.ids.gnubg_ids import position_ids
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.output.hint_json import error_line, hint_lines, play_lines
from barpoint.protocol.output.hint_text import hint_summaries, play_summaries
from barpoint.protocol.output.replies import ExplanationReply

from .lines import waiting_lines
from .questions import QuestionReader, Questions, Situation

# How much is answered together, so that replies to a long file keep coming.
BATCH_SECONDS = 2

Numbered = tuple[int, str | None]  # a line, or None for one that is too long
Batches = Iterator[tuple[list[str], int]]  # of replies, each with the number that are refusals


def asked_lines(arrivals: Iterable[list[str | None]]) -> Iterator[list[Numbered]]:
    """Blank lines and comments get no reply."""
    lines_read = 0
    for lines in arrivals:
        yield [(at, line) for at, line in enumerate(lines, lines_read + 1) if line is None or (line and line[0] != "#")]
        lines_read += len(lines)


@dataclass(frozen=True)
class HintPipe:
    engine: Engine
    overrides: Overrides
    listing: Listing
    as_json: bool
    explainer: Callable[[Hint], ExplanationReply] | None = None  # if each reply is to have an explanation

    def serve(
        self, source: BinaryIO, sink: TextIO, with_requests: Callable[["HintPipe", list[Numbered]], Batches]
    ) -> int:
        """Returns how many lines were refused. `with_requests` answers lines among which there are requests."""
        refused = 0
        for asked in asked_lines(waiting_lines(source)):
            has_requests = "{" in [line[0] for _, line in asked if line]
            for replies, refusals in with_requests(self, asked) if has_requests else self.plain_replies(asked):
                sink.write("\n".join([*replies, ""]))
                sink.flush()
                refused += refusals
        return refused

    def plain_replies(self, lines: list[Numbered]) -> Batches:
        if not lines:
            return
        numbers, texts = zip(*lines, strict=True)
        boards, situations = self._reader.read(texts)
        doubles = [not isinstance(each, str) and (each.roll or 0) >= MIXED_ROLLS for each in situations]
        for part in batches(boards, doubles, BATCH_SECONDS, self.seconds_a_line):
            refusals = list(map(type, situations[part])).count(str)
            yield self._replies(Questions(boards[part], situations[part]), numbers[part]), refusals

    @property
    def seconds_a_line(self) -> float:
        """The CPU time that it takes, roughly."""
        return self.listing.effort.cost + (EXPLANATION_SECONDS if self.explainer else 0)

    @property
    def _keeps_columns(self) -> bool:
        return self.listing.effort.is_plain and not self.explainer

    @cached_property
    def _reader(self) -> QuestionReader:
        return QuestionReader(self.overrides, self.listing.cubeless)

    def _replies(self, questions: Questions, numbers: Sequence[int]) -> list[str]:
        replies = [""] * len(numbers)
        in_columns: dict[int, Situation] = {}
        others: dict[int, Situation] = {}
        for row, situation in enumerate(questions.situations):
            if isinstance(situation, str):
                replies[row] = self._refusal(situation, numbers[row])
            else:
                (in_columns if situation.roll is not None and self._keeps_columns else others)[row] = situation
        for group, answer in ((in_columns, self._play_replies), (others, self._hint_replies)):
            if rows := list(group):
                answers = answer(questions.boards[rows], list(group.values()), [numbers[row] for row in rows])
                for row, reply in zip(rows, answers, strict=True):
                    replies[row] = reply
        return replies

    def _play_replies(self, boards: Boards, situations: list[Situation], numbers: list[int]) -> list[str]:
        """Stays in columns throughout: at 0-ply, objects for each play take a noticeable share of the time."""
        _, match_ids, stakes, rolls, contexts = zip(*situations, strict=True)
        lists = self.engine.play_lists(boards, ROLLS.take(rolls, axis=0), stakes, self.listing.effort, self.listing.top)
        ids = [f"{board}:{rest}" for board, rest in zip(position_ids(boards), match_ids, strict=True)]
        if self.as_json:
            return play_lines(lists, ids, contexts, not self.listing.cubeless, self.listing.effort.name, numbers)
        return play_summaries(lists, ids, not self.listing.cubeless)

    def _hint_replies(self, boards: Boards, situations: list[Situation], numbers: list[int]) -> list[str]:
        positions = [
            situation.position.with_board(board.tobytes()) for board, situation in zip(boards, situations, strict=True)
        ]
        hints = Query(positions, self.listing).answer(self.engine)
        if not self.explainer:
            return hint_lines(hints, numbers) if self.as_json else hint_summaries(hints)
        explanations = list(map(self.explainer, hints))
        if self.as_json:
            return hint_lines(hints, numbers, explanations)
        return [f"{line} | {each['text']}" for line, each in zip(hint_summaries(hints), explanations, strict=True)]

    def _refusal(self, reason: str, line: int) -> str:
        return error_line(reason, line) if self.as_json else f"error: line {line}: {reason}"
