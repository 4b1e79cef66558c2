"""Lookahead, the ranking of plays, and rollout trials."""
