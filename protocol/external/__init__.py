"""gnubg's socket interface."""
