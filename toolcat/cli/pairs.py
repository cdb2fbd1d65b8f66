"""Options that take a name and a value."""

import click


def parse_pairs(values: tuple[str, ...], separator: str, usage: str) -> dict[str, str]:
    pairs = {}
    for pair in values:
        name, found, value = pair.partition(separator)
        if not found or not name.strip():
            # The value is not quoted: it may be a secret.
            raise click.UsageError(usage)
        pairs[name.strip()] = value
    return pairs
