"""Which decision each of a game's comments is about.

Files have one comment for each play or cube action. A line about a decision that has no place of its own begins with a
tag, such as `[no double]`, so that it survives any program that keeps comments.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act

from .review import Question

_TAGS = {Act.ROLL: "[no double]", Act.RESIGN: "[resign]", Act.ACCEPT: "[accept]"}


class _Line(NamedTuple):
    place: int  # as `GameRecord.set_comment` counts
    written: str
    question: Question
    text: str  # without its tag


def comments_of(game: GameRecord, questions: Sequence[Question]) -> dict[Question, str]:
    """`questions` are the game's. A comment on anything else goes with the next decision, or with the last."""
    lines: dict[Question, list[str]] = {question: [] for question in questions}
    for line in _lines(game, questions):
        lines[line.question].append(line.text)
    return {question: "\n".join(texts) for question, texts in lines.items()}


def set_comment(game: GameRecord, questions: Sequence[Question], question: Question, text: str) -> None:
    """Replaces all that `comments_of` gives for that question."""
    by_place: list[list[str]] = [[] for _ in range(len(game.events) + 1)]
    for line in _lines(game, questions):
        if line.question != question:
            by_place[line.place].append(line.written)
    tag = _TAGS.get(question.action.act)
    by_place[question.event + 1] += [f"{tag} {line}" if tag else line for line in text.split("\n") if text]
    for place, lines in enumerate(by_place):
        game.set_comment(place, "\n".join(lines))


def _lines(game: GameRecord, questions: Sequence[Question]) -> Iterator[_Line]:
    # Not doubling and accepting are often not listed, so they get only what is tagged for them.
    listed = [question for question in questions if question.action.act not in (Act.ROLL, Act.ACCEPT)]
    for place, comment in enumerate([game.comment, *(event.comment for event in game.events)]):
        if not comment:
            continue
        following = next((each for each in listed if each.event + 1 >= place), listed[-1])
        by_tag = {
            _TAGS[each.action.act]: each
            for each in questions
            if each.action.act in _TAGS and (each.action.act != Act.ROLL or each.event == following.event)
        }
        for line in comment.split("\n"):
            tag = next((tag for tag in by_tag if line.startswith(tag)), "")
            text = line.removeprefix(tag).removeprefix(" ") if tag else line
            yield _Line(place, line, by_tag.get(tag, following), text)
