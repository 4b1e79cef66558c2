"""gnubg's keywords. An abbreviation means the first keyword that it begins, so the order is gnubg's."""

import re

from .commands import Call
from .refusals import Complaint, Refusal

_SEARCH = "cubeful deterministic noise plies prune"
_JUDGES = [
    f"set {owner} {kind}" for owner in ("evaluation", "analysis", "player") for kind in ("chequerplay", "cubedecision")
]
# By the keywords before them.
FOLLOWERS = {
    "": """accept agree analyse analysis analyze annotate end beaver calibrate clear cmark copy decline dicerolls
        double drop eq2mwc eval exit export external first help hint history invert import list load move mwc2eq
        n new next p pass play previous quit r redouble reject relational resign roll rollout save set show swap
        take ?""",
    "analyse": "clear game match move rollout session",
    "analyse clear": "game match session move",
    "analyse rollout": "cube move game match",
    "clear": "cache hint turn",
    "cmark": "match game move cube",
    **dict.fromkeys(("cmark cube", "cmark move"), "clear set show"),
    **dict.fromkeys(("cmark cube set", "cmark move set"), "rollout none"),
    **dict.fromkeys(("cmark game", "cmark match"), "clear show"),
    "export": "game htmlimages match position session",
    "export game": "gam snowietxt html latex pdf ps text",
    "export match": "mat snowietxt html latex text pdf ps",
    "export position": "bgo2clipboard bgonline ps pdf svg html png pos snowietxt text",
    "export session": "html latex text",
    "first": "game move",
    "import": "auto mat gam oldmoves empire party bgroom pos sgg snowietxt tmg",
    "load": "commands game match position python weights",
    "new": "game match session",
    "save": "game match position settings",
    "set": """analysis annotation appearance automatic beavers board browser cache calibration cheat clockwise
        colours commandwindow confirm crawford cube cubeefficiency delay dice display dockpanels evaluation export
        fullscreen gamelist geometry gotofirstgame gui import sgf invert jacoby defaultnames aliases lang
        matchequitytable matchid gnubgid xgid matchinfo matchlength message met output panels panelwidth player
        postcrawford priority prompt ratingoffset record rng rollout score seed sound styledgamelist theorywindow
        threads toolbar turn tutor variation vsync3d warning autosave""",
    "set analysis": "chequerplay cube cubedecision luck luckanalysis movefilter moves player threshold window",
    "set automatic": "bearoff crawford doubles game move roll",
    "set confirm": "default new save",
    "set cube": "center centre owner use value",
    "set evaluation": "chequerplay cubedecision movefilter sameasanalysis",
    "set export": "folder html include png show moves cube",
    "set export include": "annotations analysis statistics matchinfo",
    "set export moves": "number probabilities parameters display",
    "set output": "output matchpc mwc rawboard winpc digits errorratefactor",
    "set player": "chequerplay cubedecision external gnubg human movefilter name",
    "set rng": "bbs file isaac manual md5 mersenne random.org",
    "set rollout": """bearofftruncation chequerplay cubedecision cube-equal-chequer cubeful initial jsd later limit
        log logfile movefilter player players-are-same quasirandom rng rotate seed trials truncation
        truncate-equal-player0 varredn""",
    "set rollout bearofftruncation": "exact onesided",
    "set rollout chequerplay": _SEARCH,
    "set rollout cubedecision": _SEARCH,
    "set rollout limit": "enable minimumgames maxerror",
    "set rollout truncation": "chequerplay cubedecision enable plies",
    **dict.fromkeys(_JUDGES, "type evaluation rollout"),
    **{f"{judge} evaluation": _SEARCH for judge in _JUDGES},
    "set variation": "1-chequer-hypergammon 2-chequer-hypergammon 3-chequer-hypergammon nackgammon standard",
    "show": """aliases analysis autosave automatic beavers bearoff board buildinfo browser cache calibration cheat
        clockwise commands confirm copying crawford credits cube cubeefficiency delay dice display engine
        evaluation fullboard gammonvalues export geometry isight jacoby 8912 keith kleinman lang manual
        marketwindow matchequitytable matchinfo matchlength matchresult met onesidedrollout output panels pipcount
        player postcrawford prompt ratingoffset rng rollout rolls score scoresheet seed sound statistics
        temperaturemap scoremap threads thorp turn version tutor variation warning warranty""",
    "show statistics": "game match session",
    "swap": "players",
}
_SYNONYMS = {"analysis": "analyse", "analyze": "analyse", "n": "next", "p": "previous", "r": "roll"}
_PLAY = re.compile(r"\d|bar/", re.IGNORECASE)
# A backslash escapes only a space, so that Windows paths can be typed as they are.
_WORD = re.compile(r'(?:"[^"]*"?|\\ |\S)+')


def parse_command(line: str) -> Call:
    if _PLAY.match(line):
        return Call("move", line.split(), line)
    typed = list(_WORD.finditer(line))
    words = [word[0].replace('"', "").replace("\\ ", " ") for word in typed]
    command = player = ""
    while command in FOLLOWERS:
        if command == "set player" and words:
            player = words.pop(0)
        if not words:
            raise Refusal(f"Incomplete command -- try `help {command}'.")
        word = words.pop(0)
        keyword = next((each for each in FOLLOWERS[command].split() if each.startswith(word.lower())), None)
        if not (word and keyword):
            raise Complaint(f"Unknown keyword `{word}'.")
        command = f"{command} {keyword}" if command else _SYNONYMS.get(keyword, keyword)
    return Call(command, words, line[typed[-len(words)].start() :] if words else "", player)
