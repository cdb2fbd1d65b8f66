"""Text and hints that mislead."""
