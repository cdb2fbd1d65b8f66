"""Walking, validating and measuring JSON Schema."""
