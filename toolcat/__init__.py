"""A static linter and optimizer for LLM tool catalogs."""

__version__ = "0.1.0"
