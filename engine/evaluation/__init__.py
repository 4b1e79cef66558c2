"""What a board is worth without lookahead: networks and bear-off tables."""
