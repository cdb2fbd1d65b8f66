"""Building and rendering the index."""
