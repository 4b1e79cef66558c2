"""A player's matches, their analysis and drills, in one SQLite file."""
