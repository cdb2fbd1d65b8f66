"""Vocabularies, token counts and billing estimates."""
