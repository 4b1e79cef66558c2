"""Stakes, match equities and cubeful values."""
