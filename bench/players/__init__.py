"""Who can take a seat in an automated match."""
