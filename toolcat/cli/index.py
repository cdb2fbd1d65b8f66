"""`toolcat index`"""

from dataclasses import replace
from pathlib import Path
from typing import Final

import click

from toolcat.cli.common import catalog_arguments, encoding_option, groups_option
from toolcat.cli.output import print_verbatim, report_warning, tell
from toolcat.display.terminal import share
from toolcat.display.wording import listing, plural
from toolcat.documents.files import holds_text, refuse_to_overwrite, write_atomically
from toolcat.errors import InputError
from toolcat.index.building import build_index
from toolcat.index.markdown import render_markdown
from toolcat.index.model import DETAILS, Detail, Index
from toolcat.index.native import renamed_tools
from toolcat.index.rendering import FORMATS, render_index
from toolcat.model import Catalog, Tool
from toolcat.project.arranging import arrangement_of, index_path
from toolcat.project.workspace import Workspace, only_catalog
from toolcat.tokens.counting import full_tokens
from toolcat.tokens.tokenizer import Tokenizer

_PROVIDERS: Final = ("anthropic", "openai")


@click.command()
@click.option("--format", "chosen_format", type=click.Choice(FORMATS), help="[default: markdown]")
@click.option("-o", "--output", metavar="FILE", help="Where to write; - is standard output, the default.")
@click.option("--write", is_flag=True, help="Without -o: write the configured file, or toolcat-index.md.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the file is stale.")
@click.option("--detail", type=click.Choice(DETAILS), help="How much to show. [default: by the catalog's size]")
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="Give up the least useful text to fit.")
@click.option("--usage", "usage_path", metavar="FILE", help="A log of tool calls, whose top tier stays loaded.")
@groups_option
@encoding_option
@catalog_arguments
def index(
    workspace: Workspace,
    chosen_format: str | None,
    output: str | None,
    write: bool,
    check: bool,
    detail: Detail | None,
    budget: int | None,
    usage_path: str | None,
    groups_file: Path | None,
    encoding: str | None,
) -> None:
    """Write a compact index, from which an agent loads tools on demand."""
    if check and output == "-":
        raise click.UsageError("--check needs a file to compare with, not standard output")
    catalogs = workspace.load_whole()
    to_default_files = not output and (write or check)
    tokenizer = workspace.tokenizer(encoding)
    stale = False
    for catalog in catalogs if to_default_files and not (groups_file or usage_path) else [only_catalog(catalogs)]:
        settings = workspace.settings(catalog).index
        output_format = chosen_format or settings.format
        takes_budget = output_format in ("markdown", "json")
        if budget and not takes_budget:
            raise click.UsageError(f"--budget applies to the markdown and json formats, not {output_format}")
        limit = budget or (settings.budget if takes_budget else None)
        arrangement = arrangement_of(workspace, catalog, groups_file)
        if usage_path:
            arrangement = replace(arrangement, pinned=arrangement.pinned.union(_top_tier(usage_path, catalog)))
        built = build_index(catalog, arrangement, detail=detail or settings.detail, budget=limit, tokenizer=tokenizer)
        text = render_index(built, output_format)
        suffix = ".md" if output_format in ("markdown", "instructions") else ".json"
        destination = str(index_path(workspace, catalog, suffix)) if to_default_files else output or "-"
        if check:
            stale |= not _is_current(Path(destination), text)
            continue
        outcome = _deliver(text, destination, [*catalog.sources, *filter(None, [usage_path])])
        tell(f"{outcome}: {_size(built, text, output_format, catalog, tokenizer)}")
        _warn_of_renaming(built, output_format)
    if stale:
        raise click.exceptions.Exit(1)


def _top_tier(path: str, catalog: Catalog) -> list[Tool]:
    from toolcat.usage.report import unknown_note, usage_caveats
    from toolcat.usage.tiers import read_usage

    usage = read_usage(path, catalog)
    if not usage.conversations:
        raise InputError(path, "no call names a conversation, so there are no tiers; add a `session_id` to each")
    for caveat in [*usage_caveats(usage), *([unknown_note(usage)] if usage.unknown else [])]:
        report_warning(caveat)
    most = f"over half of {plural(usage.conversations, 'conversation')}"
    hot = listing((tool.id for tool in usage.always), 7)
    tell(f"Kept loaded, as used in {most}: {hot}." if hot else f"No tool is used in {most}, so the log pins none.")
    return usage.always


def _is_current(path: Path, text: str) -> bool:
    current = holds_text(path, text)
    state = "stale" if path.exists() else "missing"
    tell(
        f"{path} is up to date."
        if current
        else f"{path} is {state}; the same command with --write in place of --check rewrites it."
    )
    return current


def _deliver(text: str, destination: str, read_paths: list[str]) -> str:
    if destination == "-":
        print_verbatim(text)
        return "Index"
    if holds_text(Path(destination), text):
        return f"{destination} is up to date"
    refuse_to_overwrite(Path(destination), read_paths)
    write_atomically(Path(destination), text)
    return f"Wrote {destination}"


def _size(built: Index, text: str, output_format: str, catalog: Catalog, tokenizer: Tokenizer) -> str:
    full, written = sum(full_tokens(catalog.tools, tokenizer)), tokenizer.count(text)
    against = f"the {full:,} that {plural(len(catalog.tools), 'tool')} cost in full"
    if output_format in _PROVIDERS:
        kept = [entry.tool for entry in built.entries if entry.always_loaded]
        deferred, loaded = plural(len(built.entries) - len(kept), "tool"), sum(full_tokens(kept, tokenizer))
        return f"{written:,} tokens as written. With {deferred} deferred, it loads {loaded:,} of {against}."
    if output_format == "json":
        prompt = tokenizer.count(render_markdown(built))
        return f"{written:,} tokens as written. Its prompt is {prompt:,}, {share(prompt, full)} of {against}."
    shown = f" (--detail {built.detail})" if output_format == "markdown" else ""
    return f"{written:,} tokens{shown}, {share(written, full)} of {against}."


def _warn_of_renaming(built: Index, output_format: str) -> None:
    for provider in _PROVIDERS:
        if provider == output_format and (renamed := renamed_tools(built, provider)):
            changes = listing(f"`{old}` is sent as `{new}`" for old, new in renamed.items())
            report_warning(f"{provider} refuses {plural(len(renamed), 'name')}, so {changes}")
