"""gnubg's command language, as scripts use it."""
