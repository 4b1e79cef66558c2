"""Matches against gnubg, their statistics, and benchmarks."""
