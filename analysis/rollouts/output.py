"""A rollout's results as JSON and as a table."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NotRequired, TypedDict

from barpoint.analysis.wording import action_text, candidate_names
from barpoint.engine.hints import TOO_CLOSE
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_json import cube_object, probability_object
from barpoint.protocol.output.hint_text import (
    CHANCES_HEADING,
    cube_verdict,
    describe_confidence,
    describe_stakes,
    percentages,
)
from barpoint.protocol.output.match_context import MatchContext
from barpoint.protocol.output.replies import CubeReply, Echo, MatchChanceField, PlayIds, ProbabilityFields
from barpoint.protocol.output.words import printable

from .report import CandidateResult, RolloutReport


class RolloutFigures(MatchChanceField):
    trials: int
    equity: float
    standard_error: float
    probabilities: ProbabilityFields


class RolledOutPlay(PlayIds, RolloutFigures):
    """`behind` is the best play's lead, over the trials that both have had."""

    move: str
    behind: float
    behind_standard_error: float


class RolloutHeading(TypedDict):
    id: str
    decision: str
    cubeful: bool
    stopped_early: bool
    seed: int
    truncate: int
    variance_reduction: bool
    plies: int
    effort: str


class RolloutReply(Echo, RolloutHeading, RolloutFigures):
    """Equities are for the side on roll, per unit of the cube."""

    confidence: float
    plays: NotRequired[list[RolledOutPlay]]
    cube: NotRequired[CubeReply]


def rollout_object(report: RolloutReport) -> dict[str, Any]:
    """The reply, after where the position came from and what was done in it."""
    origin, made = report.subject.origin, report.subject.made
    fields = {name: value for name, value in asdict(origin).items() if value} if origin else {}
    if made:
        fields |= {"played": action_text(made), "loss": report.loss}
    if report.results:
        return {**fields, **_reply(report)}
    return {**fields, **_heading(report), "trials": 0} | ({"plays": []} if report.hint.position.dice else {})


def _heading(report: RolloutReport) -> RolloutHeading:
    hint, settings = report.hint, report.settings
    return {
        "id": gnubg_id(hint.position),
        "decision": hint.decision.value,
        "cubeful": hint.cubeful,
        "stopped_early": report.stopped_early,
        "seed": settings.seed,
        "truncate": settings.truncate,
        "variance_reduction": settings.variance_reduction,
        "plies": settings.plies,
        "effort": f"{settings.plies}-ply",
    }


def _reply(report: RolloutReport) -> RolloutReply:
    hint, results, context = report.hint, report.results, MatchContext.of(report.hint.position)

    def figures(result: CandidateResult, equity: float, error: float) -> RolloutFigures:
        chances = probability_object(result.probabilities)
        numbers: RolloutFigures = {
            "trials": result.trials,
            "equity": equity,
            "standard_error": error,
            "probabilities": chances,
        }
        return {**numbers, **context.chance_field(equity)}

    overall = figures(results[0], hint.equity, report.standard_error)
    reply: RolloutReply = {**_heading(report), **overall, "confidence": hint.confidence or 0}
    if hint.position.dice:
        reply["plays"] = [
            {
                "move": write_play(each.play.path),
                **context.play_ids(position_id(each.play.board)),
                **figures(each, each.equity, each.standard_error),
                "behind": each.behind,
                "behind_standard_error": each.behind_standard_error,
            }
            for each in results
            if each.play and each.play.path
        ]
    elif hint.cube:
        cube = reply["cube"] = cube_object(hint.cube, hint.position)
        cube["no_double_standard_error"], cube["double_take_standard_error"] = (each.standard_error for each in results)
    return reply


def rollout_table(report: RolloutReport) -> str:
    position, cube, settings = report.hint.position, report.hint.cube, report.settings
    kind = "Cubeful" if report.hint.cubeful else "Cubeless"
    length = f"truncated at {settings.truncate} rolls" if settings.truncate else "full"
    lines = [
        *origin_lines(report),
        f"{gnubg_id(position)}  {describe_stakes(position)}",
        f"{kind} rollout at {settings.plies}-ply, {length}, seed {settings.seed}; ± is one standard error",
    ]
    if not report.results:
        return "\n".join([*lines, "No trials have finished."])
    labels = candidate_names(report)
    width = max(map(len, labels))
    lines.append(f"  {'':{width}}  Trials   Equity{'':11}{'Behind' if position.dice else '':17}{CHANCES_HEADING}")
    for rank, (label, each) in enumerate(zip(labels, report.results, strict=True)):
        behind = f"{each.behind:.4f} ± {each.behind_standard_error:.4f}" if rank and position.dice else ""
        lines.append(
            f"  {label:{width}}  {each.trials:6}  {each.equity:+.4f} ± {each.standard_error:.4f}  {behind:17}"
            f"{percentages(each.probabilities)}"
        )
    if cube:
        lines.append(f"  {'Double, pass':{width}}{'':10}{cube.double_pass:+.4f}")
        lines.append(cube_verdict(cube, position.cube_owner is not None))
    return "\n".join([*lines, *conclusion(report)])


def origin_lines(report: RolloutReport) -> list[str]:
    origin, made = report.subject.origin, report.subject.made
    if origin and made:
        return [printable(f"{origin.file}: game {origin.game}, move {origin.move}, {origin.name}: {action_text(made)}")]
    return [printable(f"{origin.file}:{origin.line}")] if origin else []


def conclusion(report: RolloutReport) -> Iterator[str]:
    confidence = report.hint.confidence or 0
    if len(report.results) > 1:
        yield f"{describe_confidence(confidence).capitalize()}."
    if (made := report.subject.made) and (loss := report.loss) is not None:
        yield f"The choice made, {action_text(made)}, {f'loses {loss:.4f}' if loss else 'is the best'}."
    if report.stopped_early:
        yield f"Stopped early: {'the answer is clear' if confidence >= TOO_CLOSE else 'more trials would not help'}."
