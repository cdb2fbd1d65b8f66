"""Pure functions of a catalog."""
