"""The HTTP application, and its routes for programs."""
