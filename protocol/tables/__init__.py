"""Tables of positions, as spreadsheets keep them."""
