"""Tools that are defined in Python."""
