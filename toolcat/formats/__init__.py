"""Documents to tools: one module per format."""
