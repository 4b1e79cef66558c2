"""Rollouts: what is rolled out, the trials, their results, and the file that keeps them."""
