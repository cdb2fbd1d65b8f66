"""Checks that a team configures with words and patterns."""
