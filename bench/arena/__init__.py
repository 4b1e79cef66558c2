"""Automated matches and their results."""
