"""Reviews of played matches, and rollouts."""
