"""Results for people and programs: terminal, JSON, CSV and HTML."""
