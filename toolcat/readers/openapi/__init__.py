"""OpenAPI and Swagger documents: one tool per operation."""
