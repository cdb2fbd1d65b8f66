"""Building the index, and rendering it in each format."""
