"""The defaults of an automated match, for the command line and Python alike."""

USUAL_LEVEL, USUAL_MARGIN, USUAL_TIMEOUT = "intermediate", 0.02, 120.0


def usual_games(is_test: bool) -> int:
    return 20_000 if is_test else 500
