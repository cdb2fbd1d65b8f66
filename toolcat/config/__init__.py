"""Settings and rules, read and validated."""
