"""Says why one play or cube action is better than another, in figures that the search and the board give."""
