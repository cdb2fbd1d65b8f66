"""Names and parameters that break a catalog's own habits."""
