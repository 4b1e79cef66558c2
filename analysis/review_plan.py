"""How hard a review looks at each decision."""

from dataclasses import dataclass

from barpoint.engine.effort import Effort, effort_named
from barpoint.engine.errors import InputError
from barpoint.engine.marks import GNUBG_MARKS, Marks
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act

from .second_look import FIRST_LOOK


@dataclass(frozen=True)
class ReviewPlan:
    first: Effort  # for every decision
    recheck: bool = False  # a mark that is in doubt gets a second look, and a choice that is plainly right just 0-ply
    cube: Effort | None = None  # in place of `first`, where there are no dice
    marks: Marks = GNUBG_MARKS

    def __post_init__(self) -> None:
        if self.first.skill is not None:
            raise InputError("a match is judged against the best plays, which a skill does not look for")

    @classmethod
    def at(cls, effort: Effort | None) -> "ReviewPlan":
        """An effort that a user asks for is applied to every decision, and nothing more is done."""
        return cls(effort) if effort else USUAL_PLAN

    @classmethod
    def named(cls, name: str) -> "ReviewPlan":
        return USUAL_PLAN if name == USUAL_PLAN.name else cls(effort_named(name))

    def first_for(self, action: Action) -> Effort:
        effort = self.first if action.position.dice else self.cube or self.first
        return effort.choosing() if self.recheck and action.act in (Act.ROLL, Act.PLAY) else effort

    @property
    def name(self) -> str:
        return f"{self.first.name}+deep" if self.recheck else self.first.name

    @property
    def cost(self) -> float:
        """The CPU seconds that a decision takes, roughly."""
        return self.first.cost * (2 if self.recheck else 1)


USUAL_PLAN = ReviewPlan(FIRST_LOOK, recheck=True)
