"""The same tools in fewer tokens."""
