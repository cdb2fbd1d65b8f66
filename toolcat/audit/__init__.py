"""What a catalog costs, how to load it, and what to do first."""
