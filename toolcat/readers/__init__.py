"""Files to tools, one reader for each format."""
