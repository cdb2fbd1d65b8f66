"""Findings and rules as text, JSON and the formats of CI services."""
