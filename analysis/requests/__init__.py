"""Answers JSON requests, for the pipe and for HTTP alike."""
