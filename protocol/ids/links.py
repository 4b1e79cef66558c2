"""Takes the IDs out of links. The rest of a link is dropped, since it can look like an ID or like dice."""

import re
from urllib.parse import unquote

from .gnubg_ids import is_position_id
from .ogid import OGID
from .xgid import XGID

_LINK = re.compile(r"(?i)(?:\bhttps?://|\bwww\.)[^\s<>\"',;|\])]+")
_ESCAPED_SIGN = re.compile(r"(?i)%(?:25)?(?:3[AD]|2[BDF0])")
# A Position ID may have slashes of its own, so it could begin after any of them.
_POSITION_ID = re.compile(r"(?<=[/=#?:])(?=([A-Za-z0-9+/]{14})(?![\w-]))")
_MATCH_ID = re.compile(r"(?<=[/=#?: +])(?=([A-Za-z0-9+/]{11}[A-H])(?![\w+-]))")
_DICE = re.compile(r"(?i)[?&](?:dice|roll)=(\d-?\d)\b")


def without_links(text: str) -> str:
    if "://" in text or "www." in text:
        text = _LINK.sub(lambda link: f" {_ids_in(_unescaped(link))} ", text)
    return _ESCAPED_SIGN.sub(_unescaped, text) if "%" in text else text


def _unescaped(found: re.Match[str]) -> str:
    """A link inside another is escaped twice."""
    return unquote(unquote(found[0]))


def _ids_in(link: str) -> str:
    dice = f" {given[1]}" if (given := _DICE.search(link)) else ""
    if whole := XGID.search(link) or OGID.search(link):
        return whole[0] + dice
    for position in filter(is_position_id, _POSITION_ID.findall(link)):
        match_ids = [each for each in _MATCH_ID.findall(link.replace(position, "?")) if "AA" in each]
        return ":".join([position, *match_ids[:1]]) + dice
    return "a link"
