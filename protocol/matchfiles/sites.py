"""What is known of the sites on which matches are played. It holds whichever program has saved the match since."""

from dataclasses import replace

from .transcript import Transcript

# Backgammon Galaxy heads a money game with its limit, as if that were the length of a match.
_GALAXY_LIMITS = (4, 8, 16, 32, 64)


def as_played_on_its_site(transcript: Transcript) -> Transcript:
    is_galaxy = "galaxy" in (transcript.details.site or "").casefold()
    is_lone_game = [game.score or (0, 0) for game in transcript.games if game.entries or game.result] == [(0, 0)]
    if not (is_galaxy and is_lone_game and transcript.length in _GALAXY_LIMITS) or transcript.is_barpoints:
        return transcript
    return replace(
        transcript.at_length(0),
        jacoby=transcript.jacoby is not False,
        money_reason="Backgammon Galaxy heads a money game with its limit",
    )
