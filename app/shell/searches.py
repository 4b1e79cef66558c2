"""Commands that say how hard hints, analysis and the computer players look."""

import re
from collections.abc import Iterator
from dataclasses import replace

from barpoint.protocol.efforts import DIALECT_PLIES
from barpoint.protocol.evalcontext import EvalContext, MoveFilter

from .commands import REAL, Call, Commands
from .players import seats_named
from .refusals import Refusal, Unsupported
from .session import Searches, Session

commands = Commands()

_OWNERS = ("set evaluation", "set analysis", "set player")
_JUDGES = [f"{owner} {kind}" for owner in _OWNERS for kind in ("chequerplay", "cubedecision")]
_SWITCHES = {
    "cubeful": ("use cubeful evaluation", "use cubeless evaluation"),
    "prune": ("use pruning", "not use pruning"),
    "deterministic": ("use deterministic noise", "use pseudo-random noise"),
}
_FILTER = re.compile(rf"([1-4]) ([0-3]) (?:-[0-9]+.*|([0-9]{{1,9}})(?: ([0-9]{{1,9}}) ({REAL.pattern}))?)")


def _owners(session: Session, call: Call) -> Iterator[tuple[str, Searches]]:
    """Whose settings the command changes, and what gnubg calls them."""
    if call.command.startswith("set evaluation"):
        yield "`eval' and `hint'", session.settings.evaluation
    elif call.command.startswith("set analysis"):
        yield "Analysis", session.settings.analysis
    else:
        for seat in seats_named(session, call):
            yield session.names[seat], session.settings.players[seat]


@commands.add(
    "Set the depth, the use of the cube, pruning or noise",
    *(f"{judge} evaluation {setting}" for judge in _JUDGES for setting in ("plies", "noise", *_SWITCHES)),
)
def _set_search(session: Session, call: Call) -> None:
    kind = call.command.split()[2]
    for owner, searches in _owners(session, call):
        context, effect = _changed(getattr(searches, kind), call)
        if searches is session.settings.analysis and (context.noise or not context.cubeful):
            raise Unsupported(call.command, call.text)
        setattr(searches, kind, context)
        subject = "cube decisions" if kind == "cubedecision" and searches is not session.settings.analysis else kind
        session.say(f"{owner} {subject} will {effect}.")


def _changed(context: EvalContext, call: Call) -> tuple[EvalContext, str]:
    if call.keyword == "plies":
        plies = call.number(DIALECT_PLIES, "a number of plies")
        return replace(context, plies=plies), f"use {plies} ply evaluation"
    if call.keyword == "noise":
        noise = call.real("a valid amount of noise")
        effect = f"use noise with standard deviation {noise:.3f}" if noise else "use noiseless evaluations"
        return replace(context, noise=noise), effect
    on, off = _SWITCHES[call.keyword]
    return replace(context, **{call.keyword: call.switch()}), on if call.switch() else off  # type: ignore[arg-type]


@commands.add("", *(f"{judge} type" for judge in _JUDGES))
def _set_type(session: Session, call: Call) -> None:
    if not (call.word and "evaluation".startswith(call.word.lower())):
        raise Unsupported(call.command, call.text)
    for owner, _ in _owners(session, call):
        session.say(f"{owner} {call.command.split()[2]} will now use Neural net evaluation.")


@commands.add("Choose the plays that are searched deeper", *(f"{owner} movefilter" for owner in _OWNERS))
def _set_move_filter(session: Session, call: Call) -> None:
    found = _FILTER.fullmatch(" ".join(call.words))
    if not found or found[2] >= found[1]:
        raise Refusal("You must specify the depth, a stage below it, the plays always kept, extra plays and a margin.")
    chosen = MoveFilter(int(found[3]), int(found[4] or 0), float(found[5] or 0)) if found[3] else MoveFilter(-1)
    for _, searches in _owners(session, call):
        filters = {**searches.chequerplay.filters, (int(found[1]), int(found[2])): chosen}
        searches.chequerplay = replace(searches.chequerplay, filters=filters)


@commands.add("Set the threads that search uses", "set threads")
def _set_threads(session: Session, call: Call) -> str:
    session.threads = call.number(range(1, 257), "a number of threads")
    return f"The number of threads has been set to {session.threads}."


def describe_searches(searches: Searches) -> str:
    filters = [
        f"      Move filter for {depth} ply:\n        {_describe_filter(stage, chosen)}"
        for (depth, stage), chosen in sorted(searches.chequerplay.filters.items())
    ]
    sections = {
        "Chequer play": _describe_context(searches.chequerplay),
        "Move filters": "\n".join([*filters, "      barpoint's own, at any depth for which none is set.\n"]),
        "Cube decisions": _describe_context(searches.cubedecision),
    }
    return "\n".join(f"    {heading}:\n{text}" for heading, text in sections.items())


def _describe_filter(stage: int, chosen: MoveFilter) -> str:
    if chosen.always < 0:
        return f"Skip pruning for {stage}-ply moves."
    extra = f" and up to {chosen.extra} more moves within equity {chosen.margin:.3g}" if chosen.extra else ""
    return f"keep the first {chosen.always} {stage}-ply moves{extra}"


def _describe_context(context: EvalContext) -> str:
    source = "deterministic" if context.deterministic else "pseudo-random"
    lines = [
        "      Neural net evaluation:",
        f"{context.plies}-ply evaluation.",
        f"{'Using' if context.prune else 'Not using'} pruning neural nets.",
        f"{'Cubeful' if context.cubeful else 'Cubeless'} evaluations.",
        f"Noise standard deviation {context.noise:.3f} ({source} noise)."
        if context.noise
        else "Noiseless evaluations.",
    ]
    return "\n        ".join(lines)
