"""What a search of the catalog finds."""
