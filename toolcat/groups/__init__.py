"""Groups of tools that act on the same things."""
