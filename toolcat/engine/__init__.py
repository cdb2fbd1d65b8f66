"""Settings and rules in, findings out."""
