"""What `toolcat index` says about an index that it has made."""

from collections.abc import Sequence

from toolcat.display.terminal import share
from toolcat.display.wording import listing, plural
from toolcat.index.markdown import render_markdown
from toolcat.index.model import Index
from toolcat.index.native import PROVIDERS
from toolcat.model import Tool
from toolcat.tokens.counting import full_tokens
from toolcat.tokens.tokenizer import Tokenizer

_MOST_TOOLS_NAMED = 7


def size_note(index: Index, text: str, index_format: str, tools: Sequence[Tool], tokenizer: Tokenizer) -> str:
    """Return the size of an index's text, against what the catalog's tools cost in full."""
    full, written = sum(full_tokens(tools, tokenizer)), tokenizer.count(text)
    against = f"the {full:,} that {plural(len(tools), 'tool')} cost in full"
    if index_format in PROVIDERS:
        deferred = plural(len(index.deferred_tools), "tool")
        loaded = sum(full_tokens(index.always_loaded_tools, tokenizer))
        return f"{written:,} tokens as written. With {deferred} deferred, it loads {loaded:,} of {against}."
    if index_format == "json":
        prompt = tokenizer.count(render_markdown(index))
        return f"{written:,} tokens as written. Its prompt is {prompt:,}, {share(prompt, full)} of {against}."
    detail = f" (--detail {index.detail})" if index_format == "markdown" else ""
    return f"{written:,} tokens{detail}, {share(written, full)} of {against}."


def pinned_note(pinned: Sequence[Tool], conversations: int) -> str:
    """Return which tools a usage log keeps loaded."""
    most = f"over half of {plural(conversations, 'conversation')}"
    if not pinned:
        return f"No tool is used in {most}, so the log pins none."
    return f"Kept loaded, as used in {most}: {listing((tool.id for tool in pinned), _MOST_TOOLS_NAMED)}."
