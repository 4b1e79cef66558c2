"""Self-play and the optimiser loop."""
