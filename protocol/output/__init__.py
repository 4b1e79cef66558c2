"""Boards and hints, written for people and programs."""
