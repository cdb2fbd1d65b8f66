"""Tools that a model could take for one another."""
