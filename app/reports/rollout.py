"""A rollout's results as JSON and as a table."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from barpoint.analysis.rollout import Candidate, Rollout, standard_error
from barpoint.analysis.wording import action_text
from barpoint.engine.search.confidence import TOO_CLOSE
from barpoint.engine.search.trials import TrialSettings
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_json import cube_chances, cube_object
from barpoint.protocol.output.hint_text import (
    CHANCES_HEADING,
    cube_verdict,
    describe_confidence,
    describe_stakes,
    percentages,
)
from barpoint.protocol.output.sequel import Sequel

from .plain import printable


def rollout_object(rollout: Rollout, settings: TrialSettings) -> dict[str, Any]:
    position, ranked, cube = rollout.position, rollout.ranked, rollout.cube
    origin, made = rollout.subject.origin, rollout.subject.made
    sequel = Sequel.of(position)
    result: dict[str, Any] = {name: value for name, value in (asdict(origin) if origin else {}).items() if value}
    if made:
        result |= {"played": action_text(made), "loss": rollout.loss}
    result |= {
        "id": gnubg_id(position),
        "decision": rollout.decision.value,
        "cubeful": not rollout.cubeless,
        "trials": ranked[0].trials if ranked else 0,
        "stopped_early": rollout.stopped_early,
    }
    if ranked:
        result |= _figures(ranked[0]) | {"confidence": rollout.confidence(settings)}
    if position.dice:
        result["plays"] = [
            {"move": write_play(play.path), **sequel.play_ids(position_id(play.start.board)), **_figures(play)}
            | sequel.chance(play.equity)
            | {"behind": float(ranked[0].lead_over(play).mean()), "behind_standard_error": _lead_error(rollout, play)}
            for play in ranked
            if play.path
        ]
    elif cube:
        errors = {"no_double_standard_error": ranked[0].error, "double_take_standard_error": ranked[1].error}
        result["cube"] = cube_object(cube, position.cube_owner is not None) | cube_chances(cube, sequel) | errors
        result["equity"] = cube.doubled if position.doubled else cube.equity
        if position.doubled or cube.double:
            result["standard_error"] = ranked[1].error * (cube.take + cube.beaver)
    result |= sequel.chance(result["equity"]) if ranked else {}
    return result | asdict(settings) | {"effort": settings.effort.name}


def rollout_table(rollout: Rollout, settings: TrialSettings) -> str:
    position, ranked, cube = rollout.position, rollout.ranked, rollout.cube
    kind = "Cubeless" if rollout.cubeless else "Cubeful"
    length = f"truncated at {settings.truncate} rolls" if settings.truncate else "full"
    lines = [
        *_heading(rollout),
        f"{gnubg_id(position)}  {describe_stakes(position)}",
        f"{kind} rollout at {settings.effort.name}, {length}, seed {settings.seed}; ± is one standard error",
    ]
    if not ranked:
        return "\n".join([*lines, "No trials have finished."])
    if position.dice:
        labels = [write_play(play.path or 0) or "No legal play" for play in ranked]
    else:
        labels = ["No double", "Double, take"] if cube else ["Roll"]
    width = max(map(len, labels))
    lines.append(f"  {'':{width}}  Trials   Equity{'':11}{'Behind' * bool(position.dice):17}{CHANCES_HEADING}")
    equities = [cube.no_double, cube.double_take] if cube else [candidate.equity for candidate in ranked]
    for label, candidate, equity in zip(labels, ranked, equities, strict=True):
        behind = ""
        if position.dice and candidate is not ranked[0]:
            behind = f"{ranked[0].lead_over(candidate).mean():.4f} ± {_lead_error(rollout, candidate):.4f}"
        lines.append(
            f"  {label:{width}}  {candidate.trials:6}  {equity:+.4f} ± {candidate.error:.4f}  {behind:17}"
            f"{percentages(candidate.probabilities)}"
        )
    if cube:
        lines += [
            f"  {'Double, pass':{width}}{'':10}{cube.double_pass:+.4f}",
            cube_verdict(cube, position.cube_owner is not None),
        ]
    return "\n".join([*lines, *_conclusion(rollout, settings)])


def _heading(rollout: Rollout) -> list[str]:
    origin, made = rollout.subject.origin, rollout.subject.made
    if origin and made:
        return [printable(f"{origin.file}: game {origin.game}, move {origin.move}, {origin.name}: {action_text(made)}")]
    return [printable(f"{origin.file}:{origin.line}")] if origin else []


def _conclusion(rollout: Rollout, settings: TrialSettings) -> Iterator[str]:
    confidence = rollout.confidence(settings)
    if len(rollout.candidates) > 1:
        yield f"{describe_confidence(confidence).capitalize()}."
    if (made := rollout.subject.made) and (loss := rollout.loss) is not None:
        yield f"The choice made, {action_text(made)}, {f'loses {loss:.4f}' if loss else 'is the best'}."
    if rollout.stopped_early:
        yield f"Stopped early: {'the answer is clear' if confidence >= TOO_CLOSE else 'more trials would not help'}."


def _figures(candidate: Candidate) -> dict[str, Any]:
    return {
        "trials": candidate.trials,
        "equity": candidate.equity,
        "standard_error": candidate.error,
        "probabilities": candidate.probabilities._asdict(),
    }


def _lead_error(rollout: Rollout, candidate: Candidate) -> float:
    return standard_error(rollout.ranked[0].lead_over(candidate))
