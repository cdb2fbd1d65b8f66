"""Paths and configuration in; catalogs and results out."""
