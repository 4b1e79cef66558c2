"""Words that all of barpoint's output shares."""

GAME_SIZES = {1: "single game", 2: "gammon", 3: "backgammon"}


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def printable(text: str) -> str:
    """Keeps text from a file from steering the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
