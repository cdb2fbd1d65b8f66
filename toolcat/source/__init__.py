"""Bytes to documents: decoding, JSON, YAML, references and positions."""
