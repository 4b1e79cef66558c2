"""IDs, notation, match files and the dialects that barpoint speaks."""
