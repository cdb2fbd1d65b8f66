"""Writes the curated, slimmed operations of an OpenAPI document as a document of their own."""
