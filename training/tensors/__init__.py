"""The engine's rules and evaluation in torch, so that self-play can stay on a GPU.

Each module mirrors its namesake in `barpoint.engine`, and the tests hold the two equal.
"""
