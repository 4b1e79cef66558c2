def printable(text: str) -> str:
    """Keeps text from a file from steering the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
