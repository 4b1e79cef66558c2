"""Boards, dice, legal plays and the course of a game."""
