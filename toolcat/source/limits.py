"""Bounds on input, far above real use, past which a refusal is quicker than an answer."""

MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_DEPTH = 200
MAX_TOOLS = 250_000
MAX_ALIAS_CHARACTERS = 50_000_000
"""What the aliases of one YAML file may add to it."""
MAX_SCHEMA_VALUES = 1_000_000
"""Subschemas in one tool once its `$ref`s are expanded."""
MAX_EXPANDED_VALUES = 10_000_000
"""The same, over a whole OpenAPI document."""

TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is toolcat's limit"
