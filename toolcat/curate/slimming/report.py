"""What slimming saved, step by step."""

from toolcat.curate.slimming.catalog import Slimmed
from toolcat.display.terminal import share, table
from toolcat.display.wording import plural


def document_text(operations: int, components: int, size: int, tokens: int) -> str:
    """Return how large a written OpenAPI document is, in bytes and as tools."""
    contents = f"{plural(operations, 'operation')} and {plural(components, 'component')}"
    return f"The document has {contents} in {size:,} bytes. Read as tools, it is {tokens:,} tokens."


def savings_text(slimmed: Slimmed) -> str:
    tools, saved = plural(len(slimmed.definitions), "tool"), slimmed.before - slimmed.after
    if not saved:
        return f"Nothing to slim: {slimmed.before:,} tokens in {tools}."
    rows = [(step.title, step.tools, step.saved, share(step.saved, slimmed.before)) for step in slimmed.steps]
    total = f"{tools}: {slimmed.before:,} → {slimmed.after:,} tokens, {saved:,} fewer ({share(saved, slimmed.before)})."
    return f"{table(('Step', 'Tools', 'Tokens saved', 'Share'), rows, 'lrrr')}\n\n{total}"
