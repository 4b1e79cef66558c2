"""Analysis in an SGF node, in gnubg's properties: A for the plays, DA for the cube, LU for luck, and the marks.

Those hold one engine's opinion. barpoint adds what gnubg passes over: EN names that engine, OP lists the properties of
further opinions, and a quoted level and settings may follow an evaluation.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from barpoint.engine.equities import cubeless_equity, equity_at_chance, gnubg_output, gnubg_output_error
from barpoint.engine.hints import ROLLOUT, Probabilities
from barpoint.engine.opinions import OWN_ENGINE, Estimate, Opinion, RatedPlay, describe_trials
from barpoint.engine.rules.position import Position

from .sgf_syntax import COLOURS, read_steps, step_letters, written

Properties = Mapping[str, Sequence[str]]

ANALYSIS_PROPERTIES = frozenset(("A", "DA", "LU", "BM", "DO", "BC", "DC", "GB", "GW", "EN", "OP"))

_MARKS = {"doubtful": ("DO", ""), "bad": ("BM", "1"), "very bad": ("BM", "2")}
_NO_DOUBLE_MARKS = {"doubtful": ("DC", ""), "bad": ("BC", "1"), "very bad": ("BC", "2")}
# gnubg writes this, or less, for an equity that it does not have.
_UNKNOWN = -20_000
_DECIMALS = 6


def read_opinions(properties: Properties, program: str, position: Position) -> tuple[Opinion, ...]:
    """`program` wrote the file. A figure that cannot be read is left out."""
    groups = [properties]
    for value in properties.get("OP", ()):
        name, _, text = value.partition(" ")
        if name == "EN" or len(groups) == 1:
            groups.append(further := dict[str, list[str]]())
        further.setdefault(name, []).append(text)
    opinions = (_read_opinion(group, program, position) for group in groups)
    return tuple(opinion for opinion in opinions if opinion != Opinion(opinion.engine))


def _read_opinion(properties: Properties, program: str, position: Position) -> Opinion:
    def first(name: str) -> str:
        return next(iter(properties.get(name, ())), "")

    def marked(spellings: Mapping[str, tuple[str, str]]) -> str | None:
        found = (mark for mark, (name, value) in spellings.items() if name in properties and first(name) == value)
        return next(found, None)

    listed = (value.partition(" ") for value in properties.get("A", ())[1:])
    plays = [
        RatedPlay(read_steps(letters, position.player), estimate)
        for letters, _, text in listed
        if re.fullmatch("(?:[a-z]{2}){0,4}", letters) and (estimate := _read_play(text.strip(), position))
    ]
    return Opinion(
        engine=first("EN")[:100] or program,
        plays=tuple(plays),
        cube=_read_cube(first("DA"), position),
        luck=next(iter(_numbers(first("LU"))), None),
        mark=marked(_MARKS),
        no_double_mark=marked(_NO_DOUBLE_MARKS),
        luck_mark=marked(_luck_marks(position.player)),
    )


def _read_play(text: str, position: Position) -> Estimate | None:
    if text.startswith("E"):
        numbers = _numbers(_without_version(text))
        return _estimate(text, numbers[:6], numbers[6]) if len(numbers) > 6 else None
    rolled, score = _rolled_out(text, "", position), _numbers(text.partition("Score")[2])
    return _estimate(text, [*rolled[0][:5], score[0]], _rollout_plies(text), rolled[1]) if rolled and score else None


def _read_cube(text: str, position: Position) -> tuple[Estimate, Estimate] | None:
    """Each choice has seven outputs: five chances, the cubeless equity, and the equity or the match winning chance."""
    choices: list[tuple[list[float], list[float]] | None]
    if text.startswith("E"):
        numbers = _numbers(_without_version(text))
        if len(numbers) < 17:
            return None
        # Files from before version 2 begin with four figures more.
        plies, choices = numbers[4 if len(numbers) > 20 else 0], [(numbers[-14:-7], []), (numbers[-7:], [])]
    else:
        plies, choices = _rollout_plies(text), [_rolled_out(text, key, position) for key in ("NoDouble", "DoubleTake")]
    found = [
        _estimate(text, [*outputs[:5], _as_equity(position, outputs[6])], plies, errors)
        for outputs, errors in filter(None, choices)
        if outputs[6] > _UNKNOWN
    ]
    return (found[0], found[1]) if len(found) == 2 else None


def _rolled_out(text: str, key: str, position: Position) -> tuple[list[float], list[float]] | None:
    """The seven outputs that follow `key`, and their standard errors, of which the last is in equity."""
    outputs, errors = (_numbers(text[text.find(key) :].partition(name)[2]) for name in ("Output", "StdDev"))
    if key not in text or min(len(outputs), len(errors)) < 7:
        return None
    of_equity = _as_equity(position, errors[6]) - _as_equity(position, 0) if _is_cubeful(text) else errors[5]
    return outputs, [*errors[:6], of_equity]


def _estimate(text: str, figures: list[float], plies: float, errors: Sequence[float] = ()) -> Estimate:
    win, gammon, backgammon, lose_gammon, lose_backgammon, equity = (round(each, _DECIMALS) for each in figures)
    chances = win, gammon, backgammon, lose_gammon, lose_backgammon
    estimate = Estimate(equity, chances, f"{plies:.0f}-ply", int(plies), _is_cubeful(text), sgf=text)
    if errors:
        estimate = _as_rollout(estimate, text, [round(each, _DECIMALS) for each in errors])
    named = re.search(r' Level "([^"]*)" "([^"]*)"$', text)
    return structs.replace(estimate, level=named[1], settings=named[2]) if named else estimate


def _as_rollout(estimate: Estimate, text: str, errors: list[float]) -> Estimate:
    trials = re.search(r"Trials (\d{1,9})", text)
    context = re.search(r' RC \d (\d) \d \d \d (\d) (\d{1,9}) \d \d \d+ "[^"]*" (\d{1,20})', text)
    truncate, seed = (int(context[2]) and int(context[3]), int(context[4])) if context else (0, None)
    return structs.replace(
        estimate,
        level=ROLLOUT,
        trials=int(trials[1]) if trials else 0,
        standard_error=errors[6],
        cubeless_errors=tuple(errors[:6]),
        settings=describe_trials(estimate.plies, truncate, seed),
        truncate=truncate,
        seed=(seed or 0) % 2**63,
        variance_reduction=not context or context[1] == "1",
    )


def _rollout_plies(text: str) -> int:
    return int(found[1]) if (found := re.search(r" cheq0 (?:ver \d )?(\d)", text)) else 0


def _is_cubeful(text: str) -> bool:
    return bool(re.search(r"\dC " if text.startswith("E") else " RC 1", text))


def _without_version(text: str) -> str:
    return re.sub(r"^E( ver \d+)?", "", text)


def _numbers(text: str) -> list[float]:
    """The numbers with which the text begins."""
    numbers = []
    for word in text.split():
        try:
            number = float(word.removesuffix("C"))
        except ValueError:
            break
        if not math.isfinite(number):
            break
        numbers.append(number)
    return numbers


def _as_equity(position: Position, figure: float) -> float:
    return equity_at_chance(position, figure) if position.match_length else figure


def _luck_marks(seat: int) -> dict[str, tuple[str, str]]:
    good, bad = f"G{COLOURS[seat]}", f"G{COLOURS[1 - seat]}"
    return {"lucky": (good, "1"), "very lucky": (good, "2"), "unlucky": (bad, "1"), "very unlucky": (bad, "2")}


def write_opinions(opinions: Sequence[Opinion], position: Position, played: Sequence[int | None]) -> str:
    """`played` has, for each opinion, the place among its plays of the one that was made."""
    groups = [list(_properties(each, position, place or 0)) for each, place in zip(opinions, played, strict=True)]
    shown = []
    # gnubg cannot show a list of plays that lacks the one that was made.
    if opinions and (played[0] is not None or not opinions[0].plays):
        shown = [(name, values) for name, values in groups.pop(0) if (name, values) != ("EN", [OWN_ENGINE])]
    further = [f"{name} {value}" for group in groups for name, values in group for value in values]
    return "".join(written(name, *values) for name, values in [*shown, ("OP", further)])


def _properties(opinion: Opinion, position: Position, played: int) -> Iterator[tuple[str, list[str]]]:
    def marked(spellings: Mapping[str, tuple[str, str]], mark: str | None) -> list[tuple[str, list[str]]]:
        return [(name, [value]) for each, (name, value) in spellings.items() if each == mark]

    yield "EN", [opinion.engine]
    if opinion.cube:
        yield "DA", [opinion.cube[0].sgf or _cube_text(opinion.cube, position)]
    yield from marked(_NO_DOUBLE_MARKS, opinion.no_double_mark)
    if opinion.plays:
        plays = [
            f"{step_letters(play.steps, position.player)} {play.estimate.sgf or _play_text(play.estimate, position)}"
            for play in opinion.plays
        ]
        yield "A", [str(played), *plays]
    if opinion.luck is not None:
        yield "LU", [f"{opinion.luck:.5f}"]
    yield from marked(_luck_marks(position.player), opinion.luck_mark)
    yield from marked(_MARKS, opinion.mark)


def _play_text(estimate: Estimate, position: Position) -> str:
    if estimate.trials:
        score = figures(estimate.equity, _cubeless(estimate, position))
        results = f"Score {score} Trials {estimate.trials} {_results(estimate, position)}"
        return f"X ver 3 {results} {_rollout_context(estimate)}{_level(estimate)}"
    context = f"{_depth(estimate)} 0 1 0.000000 1"
    return f"E ver 3 {figures(*estimate.chances, estimate.equity)} {context}{_level(estimate)}"


def _cube_text(cube: tuple[Estimate, Estimate], position: Position) -> str:
    first = cube[0]
    if first.trials:
        results = "NoDouble {} DoubleTake {}".format(*(_results(each, position) for each in cube))
        return f"X ver 3 Eq Trials {first.trials} {results} {_rollout_context(first)}{_level(first)}"
    outputs = " ".join(_outputs(each, position) for each in cube)
    return f"E ver 3 {_depth(first)} 1 0.000000 1 {outputs}{_level(first)}"


def _outputs(estimate: Estimate, position: Position) -> str:
    # At a lopsided score, a millionth of the match is much equity.
    return f"{figures(*estimate.chances, _cubeless(estimate, position))} {gnubg_output(position, estimate.equity):.10f}"


def _results(estimate: Estimate, position: Position) -> str:
    error = estimate.standard_error or 0
    cubeless = figures(*estimate.cubeless_errors or (0, 0, 0, 0, 0, error))
    errors = f"{cubeless} {gnubg_output_error(position, error):.10f}"
    return f"Output {_outputs(estimate, position)} StdDev {errors}"


def _cubeless(estimate: Estimate, position: Position) -> float:
    return cubeless_equity(position, Probabilities(*estimate.chances), with_jacoby_rule=True)


def _depth(estimate: Estimate) -> str:
    return f"{estimate.plies}{'C' if estimate.cubeful else ''}"


def _rollout_context(estimate: Estimate) -> str:
    depths = (f"{kind}{seat} ver 3 {_depth(estimate)} 1 0.000000 1" for seat in (0, 1) for kind in ("cube", "cheq"))
    kind = f"{estimate.cubeful:d} {estimate.variance_reduction:d} 0 1 0 {estimate.truncate > 0:d} {estimate.truncate}"
    return f'SK 0 RC {kind} 1 1 0 "Mersenne Twister" {estimate.seed} {" ".join(depths)}'


def _level(estimate: Estimate) -> str:
    return "" if estimate.level == f"{estimate.plies}-ply" else f' Level "{estimate.level}" "{estimate.settings}"'


def figures(*numbers: float) -> str:
    return " ".join(f"{number:.6f}" for number in numbers)
