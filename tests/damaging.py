"""Damages the text of a .mat file, as editors, sites and slips of the hand do."""

import re

_GAME = re.compile(r"(?m)^(?= *Game \d+\s*$)")
_ROW = re.compile(r" *\d+\) ")


def games_of(text):
    """The heading, and the games."""
    head, *games = _GAME.split(text)
    return head, [game.rstrip("\n") + "\n\n" for game in games]


def _on_games(change):
    def damage(text, rng):
        head, games = games_of(text)
        change(games, rng.randrange(len(games)), rng)
        return head + "".join(games)

    damage.__name__ = change.__name__
    return damage


def _on_rows(change):
    def on_a_game(games, place, rng):
        lines = games[place].splitlines(keepends=True)
        if rows := [at for at, line in enumerate(lines) if _ROW.match(line)]:
            # The first and the last are the hardest to do without.
            change(lines, rng.choice([rows[0], rows[-1], *rng.choices(rows, k=3)]), rows, rng)
        games[place] = "".join(lines)

    on_a_game.__name__ = change.__name__
    return _on_games(on_a_game)


@_on_rows
def row_lost(lines, at, rows, rng):
    del lines[at]


@_on_rows
def rows_lost(lines, at, rows, rng):
    del lines[at : min(at + rng.randint(2, 5), rows[-1] + 1)]


@_on_rows
def row_doubled(lines, at, rows, rng):
    lines.insert(at, lines[at])


@_on_rows
def rows_swapped(lines, at, rows, rng):
    other = rng.choice([each for each in rows if abs(each - at) <= 2])
    lines[at], lines[other] = lines[other], lines[at]


@_on_rows
def row_cut(lines, at, rows, rng):
    lines[at] = lines[at][: rng.randrange(len(lines[at]))] + "\n"


@_on_rows
def game_cut(lines, at, rows, rng):
    del lines[at + 1 :]


@_on_rows
def die_changed(lines, at, rows, rng):
    lines[at] = re.sub(r"\d(?=\d:)", lambda found: str(int(found[0]) % 6 + 1), lines[at], count=1)


@_on_rows
def point_changed(lines, at, rows, rng):
    lines[at] = re.sub(r"(?<=: )\d+", lambda found: str(int(found[0]) % 24 + 1), lines[at], count=1)


@_on_games
def game_lost(games, place, rng):
    if len(games) > 1:
        del games[place]


@_on_games
def game_doubled(games, place, rng):
    games.insert(rng.choice([place, len(games)]), games[place])


@_on_games
def games_swapped(games, place, rng):
    games[place - 1], games[place] = games[place], games[place - 1]


@_on_games
def false_start(games, place, rng):
    """The first rows of some game, under this one's heading."""
    rows = rng.choice(games).splitlines(keepends=True)[2 : rng.randint(3, 10)]
    games.insert(
        place, "".join(games[place].splitlines(keepends=True)[:2] + [row for row in rows if "Wins" not in row])
    )


def file_cut(text, rng):
    return text[: rng.randrange(len(text) // 4, len(text))]


def name_changed(text, rng):
    name = rng.choice(re.search(r"(?m)^ *(\S.*?) ?: ?\d+ +(\S.*?) ?: ?\d+\s*$", text).groups())
    return text.replace(name, name[:-1] + rng.choice("#%&"))


def date_changed(text, rng):
    undated = re.sub(r'; \[EventDate ".*"]\n', "", text)
    return f'; [EventDate "{rng.randint(2001, 2020)}.02.03"]\n{undated}'


DAMAGE = [
    *(row_lost, rows_lost, row_doubled, rows_swapped, row_cut, die_changed, point_changed),
    *(game_lost, game_doubled, games_swapped, game_cut, false_start, file_cut, name_changed, date_changed),
]
