"""Rules, networks, cube and search, all on batches of boards."""
