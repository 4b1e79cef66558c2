"""Where the shipped data files are."""

from pathlib import Path

FOLDER = Path(__file__).parent
WEIGHTS = FOLDER / "weights.safetensors"
BEAROFF_TABLES = FOLDER / "bearoff.npz"
MATCH_EQUITY_TABLE = FOLDER / "Kazaross-XG2.xml"
# The most points that a player may need, where that table ends.
FARTHEST_AWAY = 25
