"""The `gnubg` module that scripts import."""
