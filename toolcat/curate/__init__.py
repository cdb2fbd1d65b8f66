"""Changes that make a catalog cheaper, without touching its files."""
