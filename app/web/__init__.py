"""The local page for playing and studying. All rules stay on the Python side."""
