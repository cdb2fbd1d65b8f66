"""The kinds of check that the files in `rules/` configure."""
