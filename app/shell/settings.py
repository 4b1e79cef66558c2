"""Commands that choose how the shell plays, asks and prints."""

from dataclasses import replace

from barpoint.protocol.gnubg_dice import SeededDice

from .commands import Call, Commands
from .dice import FileDice, ManualDice
from .refusals import Refusal
from .session import Session

commands = Commands()

# The field of Settings, and the reply, whose gap takes a "not".
_SWITCHES = {
    "set automatic game": ("automatic_game", "Will {}automatically start games."),
    "set automatic roll": ("automatic_roll", "Will {}automatically roll the dice."),
    "set automatic move": ("automatic_move", "Forced moves will {}be made automatically."),
    "set automatic bearoff": ("automatic_bearoff", "Will {}automatically bear off chequers."),
    "set display": ("display", "Will {}display boards for computer moves."),
    "set confirm new": ("confirm_new", "Will {}ask for confirmation before aborting games in progress."),
    "set confirm save": ("confirm_save", "Will {}ask for confirmation before overwriting existing files."),
    "set gotofirstgame": ("go_to_first_game", "Will {}go to the first game when loading a match."),
    "set evaluation sameasanalysis": ("same_as_analysis", "Evaluation settings will {}be same as analysis settings."),
    "set analysis luck": ("analyses_luck", "Dice rolls will {}be analysed."),
    "set export include analysis": ("exports_analysis", "Will {}include analysis in exports."),
    "set export include statistics": ("exports_statistics", "Will {}include statistics in exports."),
    "set export include matchinfo": ("exports_match_info", "Will {}include match information in exports."),
}
# By the field of Layout: the subject of the reply, and how it ends for on and for off.
_OUTPUT_FORMS = {
    "mwc": ("Match evaluations will be shown as", "match winning chances", "equivalent money equity"),
    "matchpc": ("Match winning chances will be shown as", "percentages", "probabilities"),
    "winpc": ("Game winning chances will be shown as", "percentages", "probabilities"),
    "rawboard": ("TTY boards will be given in", "raw format", "ASCII"),
}
_DEFAULT_ANSWERS = {"yes": True, "no": False, "ask": None}


@commands.add("Turn this on or off", *_SWITCHES)
def _set_switch(session: Session, call: Call) -> str:
    name, reply = _SWITCHES[call.command]
    setattr(session.settings, name, call.switch())
    return reply.format("" if call.switch() else "not ")


@commands.add("Answer every question with yes or no, or ask", "set confirm default")
def _set_default_answer(session: Session, call: Call) -> None:
    if call.word.lower() not in _DEFAULT_ANSWERS:
        raise Refusal("You must specify yes, no or ask.")
    session.settings.default_answer = _DEFAULT_ANSWERS[call.word.lower()]


@commands.add("Choose an output form", *(f"set output {name}" for name in _OUTPUT_FORMS))
def _set_output(session: Session, call: Call) -> str:
    session.settings.layout = replace(session.settings.layout, **{call.keyword: call.switch()})
    return _describe_form(session, call.keyword)


@commands.add("Show the output forms", "show output")
def _show_output(session: Session, call: Call) -> str:
    return "\n".join(_describe_form(session, name) for name in _OUTPUT_FORMS)


def _describe_form(session: Session, name: str) -> str:
    subject, on, off = _OUTPUT_FORMS[name]
    return f"{subject} {on if getattr(session.settings.layout, name) else off}."


@commands.add("Set the digits after the decimal point", "set output digits")
def _set_digits(session: Session, call: Call) -> str:
    digits = call.number(range(7), "a number of digits")
    session.settings.layout = replace(session.settings.layout, digits=digits)
    return f"Probabilities and equities will be shown with {digits} digits after the decimal separator"


@commands.add("Set how many plays of a roll are exported", "set export moves number")
def _set_exported_plays(session: Session, call: Call) -> str:
    session.settings.exported_plays = call.number(range(10**9), "a number of moves")
    return f"Show at most {session.settings.exported_plays} moves in exports."


@commands.add(r"Set the prompt; \p is the player, \c the pips and \s the score", "set prompt")
def _set_prompt(session: Session, call: Call) -> str:
    session.settings.prompt = call.text.strip('"') or r"(\p) "
    return f"The prompt has been set to `{session.settings.prompt}'."


@commands.add("Type in each roll", "set rng manual")
def _set_manual_dice(session: Session, call: Call) -> str:
    session.dice = ManualDice(session.terminal)
    return "barpoint will now use the manual dice generator."


@commands.add("Take the dice from the digits in a file, over and over", "set rng file")
def _set_dice_file(session: Session, call: Call) -> str:
    session.dice = FileDice(call.path(), session.terminal)
    return "barpoint will now use the read from file generator."


@commands.add("Roll at random, from a seed if one is given", "set rng mersenne", "set seed")
def _set_seed(session: Session, call: Call) -> str:
    if call.keyword == "seed" and not isinstance(session.dice, SeededDice):
        raise Refusal(f"You can't set a seed if you're using {session.dice.name} as RNG")
    if call.keyword == "mersenne":
        if isinstance(session.dice, SeededDice) and not call.words:
            return "You are already using the Mersenne Twister generator."
        session.say("barpoint will now use the Mersenne Twister generator.")
    seed = call.number(range(10**18), "a seed") if call.words else None
    session.dice = SeededDice(seed)
    return "Seed initialised from system random data." if seed is None else f"Seed set to {seed}."
