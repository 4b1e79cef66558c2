"""What the words around an ID say about the dice and the score."""

import re

from barpoint.engine.errors import InputError

from .overrides import Overrides

_PAIR = r"(?<![\w.])\d(?: ?[-,&] ?| and | )?\d(?![\w%]|[-./:]\d)"
_DICE_IN_WORDS = re.compile(
    rf"(?i)\b(?:dice|roll|rolls|rolled|rolling|throws?|threw|to play|to move)\W{{0,4}}(?:an? )?({_PAIR}|\d/\d\W*$)"
    rf"|({_PAIR})\W{{0,3}}to (?:play|move)\b|[(\[]({_PAIR})[)\]]"
)
_LEADING_NUMBER = re.compile(r"\W*+(\d\d\b(?![-./:]\d|%)|\d[\w.%]*(?:[/:-]\d+)*(?:[\s,;\"'-]+\d\b)*)")
_NEW_SENTENCE = re.compile(r"(?:[.!?]|\s+-+)\s+\d+ [A-Za-z]")
_PLAY = re.compile(
    r"(?i)(?<![\w/-])(?:(?:\d\d?|bar|b)(?:\*?/(?:\d\d?|off|o))+|(?:\d\d|bar)-(?:\d\d?|off)|\d\d?(?: \d\d?){3,7})"
    r"\*?(?:\(\d\))?(?![\w/-])"
)
_COUNTED = re.compile(
    r"(?i)\b(?:(?:pos|position|problem|no|nr|game|(?<!to )move|page|match|score|cube)\W{0,3}\d+(?:[-:]\d+)?"
    r"|\d+[ -]?(?:pips?|points?|pts?|away)\b)"
)
_LENGTH = re.compile(r"(?i)\b(\d\d?)[ -]?(?:point|pt)s?\.? match\b|\bmatch (?:to|length)\W{0,3}(\d\d?)\b")
_SCORE = re.compile(r"(?i)\bscore\W{0,3}(?:is )?(\d\d?) ?[-:] ?(\d\d?)\b")
_AWAY = re.compile(r"(?i)\b(\d\d?)[ -]?away\W{1,3}(?:vs\W{1,2}|against )?(\d\d?)[ -]?away\b")
_CRAWFORD = re.compile(r"(?i)\b(post[ -]?)?crawford\b")


def dice_in(before: str, after: str, id_is_bare: bool) -> str | None:
    """The dice, unchecked, in the text on either side of an ID. A bare ID says nothing itself about the roll."""
    after = _COUNTED.sub(" note ", _LENGTH.sub(" note ", after))
    without_plays = _PLAY.sub(" note ", after)
    if (id_is_bare or not _NEW_SENTENCE.match(after)) and (leading := _LEADING_NUMBER.match(without_plays)):
        return re.sub("[\"']", "", leading[1])
    if said := _DICE_IN_WORDS.search(after) or _DICE_IN_WORDS.search(before):
        return "".join(re.findall(r"\d", said[0]))
    if re.fullmatch(_PAIR, before.strip(" \t,;\"'")):
        raise InputError(f"{before.strip()!r} may be dice or a number; put dice after the ID")
    if id_is_bare and (play := _PLAY.search(after)):
        raise InputError(f"{play[0]!r} is a play, not dice; put the dice, such as 31, after the ID")
    if id_is_bare and (number := re.search(_PAIR, after)) and not re.search("[0789]", number[0]):
        raise InputError(f"{number[0]!r} may be dice or a number; put dice right after the ID, and notes after a #")
    return None


def names_dice(text: str) -> bool:
    return bool(_DICE_IN_WORDS.search(text))


def match_in(text: str) -> Overrides:
    """Such as `7 point match, score 5-2` or `2-away 4-away`."""
    length, score, away, crawford = (pattern.search(text) for pattern in (_LENGTH, _SCORE, _AWAY, _CRAWFORD))
    if not length and not away:
        return Overrides()
    return Overrides(
        length=int(length[1] or length[2]) if length else None,
        score=(int(score[1]), int(score[2])) if score and not away else None,
        away=(int(away[1]), int(away[2])) if away else None,
        crawford=not crawford[1] if crawford else None,
    )
