"""Brings mistakes and reference positions back for practice, on the schedule of the FSRS algorithm."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fsrs import Card, Rating, Scheduler, State

from barpoint.analysis.review import cube_loss, judge_action
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.engine import Engine
from barpoint.engine.rules.action import Action
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid

from .cards import store_card, stored_card
from .database import Library
from .filters import Filters, chosen_mistakes, chosen_references
from .matches import with_library_rollouts

# A miss comes back within the sitting; a right answer waits for days.
_SOON = [timedelta(minutes=2)]
_SCHEDULER = Scheduler(learning_steps=_SOON, relearning_steps=_SOON)
_AS_GOOD_AS_BEST = 0.005


class Queue(NamedTuple):
    first: dict[str, int] | None  # the position to ask now: its `match` and `step`, or its number as a `reference`
    due: int
    new: int
    later: int
    next_due: datetime | None  # of the later ones


def drill_queue(library: Library, filters: Filters, now: datetime) -> Queue:
    """Positions that are due come first, and then new ones: the costliest mistake, or the earliest reference."""
    with library.reading() as database:
        if filters.is_of_references:
            (rows, values), names = chosen_references(filters), ["reference"]
            query = (
                f"SELECT number AS reference, due FROM ({rows}) LEFT JOIN cards USING (xgid)"
                " WHERE has_choice AND type != '' ORDER BY due, number"
            )
        else:
            (rows, values), names = chosen_mistakes(database, filters, library.marks), ["match", "step"]
            query = (
                f"SELECT match, step, max(loss), due FROM ({rows}) LEFT JOIN cards USING (xgid)"
                " WHERE type != 'resignation' GROUP BY xgid ORDER BY due, 3 DESC"
            )
        positions = database.execute(query, values).fetchall()
    new = [row for row in positions if row["due"] is None]
    due = [row for row in positions[len(new) :] if row["due"] <= now.timestamp()]
    later = positions[len(new) + len(due) :]
    first = next(({name: row[name] for name in names} for row in due + new), None)
    next_due = datetime.fromtimestamp(later[0]["due"], UTC) if later else None
    return Queue(first, len(due), len(new), len(later), next_due)


def judge_answer(library: Library, engine: Engine, plan: ReviewPlan, mistake: Verdict, answer: Action) -> Verdict:
    """The stored analysis holds wherever it covers the answer, so that a drill agrees with the review."""
    hint = mistake.hint
    if (answer.act, answer.board) == (mistake.action.act, mistake.action.board):
        return mistake
    if hint.cube:
        return replace(mistake, action=answer, loss=cube_loss(answer.act, hint.cube))
    played = next((play for play in hint.plays if play.board == answer.board), None)
    if played and played.plies >= min(hint.plies, plan.first.plies):
        return replace(mistake, action=answer, played=played, loss=hint.loss_of(played))
    return with_library_rollouts(library, [judge_action(engine, answer, plan)])[0]


def record_answer(library: Library, answer: Verdict, now: datetime, gave_up: bool = False) -> datetime:
    """Returns when the position is due again."""
    position = xgid(answer.action.position)
    with library.writing() as database:
        card = stored_card(database, position) or Card()
        # FSRS would bring a card that is still being learned back within minutes after a hard answer too.
        is_hard = (answer.loss or 0) > _AS_GOOD_AS_BEST and card.state == State.Review
        rating = Rating.Again if answer.mark or gave_up else Rating.Hard if is_hard else Rating.Good
        card, _ = _SCHEDULER.review_card(card, rating, now)
        store_card(database, position, card)
    return card.due
