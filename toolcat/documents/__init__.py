"""Files as documents: JSON, YAML and TOML, positions, git, and what may be read and written."""
