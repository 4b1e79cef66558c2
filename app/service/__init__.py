"""JSON requests, for the pipe and for HTTP."""
