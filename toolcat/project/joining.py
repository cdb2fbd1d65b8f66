"""Joins what was read from saved files with what was read from source."""

from collections.abc import Sequence
from pathlib import Path

from toolcat.project.server_names import ServerNamer, name_servers, name_source_servers
from toolcat.readers.reading import Reading


def join_readings(readings: Sequence[Reading], code: Sequence[Path], namer: ServerNamer) -> list[Reading]:
    """Return the readings with their servers named, and with each server's tools from one place only.

    `code` is the source files that were listed with them, in any language.
    """
    source = [reading for reading in readings if reading.is_source]
    saved = [each for each in readings if not each.is_source and not _restates(each, source)]
    name_servers(saved, namer)
    if saved and (source or code):
        from toolcat.project.pairing import pair_with_source

        source = pair_with_source(saved, source, code)
    if any(reading.is_snapshot for reading in saved):
        # A snapshot is what the owner of an unreadable server is advised to make.
        source = [reading for reading in source if reading.tools]
    name_source_servers(source, namer)
    kept = {*saved, *source}
    return [reading for reading in readings if reading in kept]


def _restates(reading: Reading, source: Sequence[Reading]) -> bool:
    """Whether a file is a bundle's manifest that repeats in brief what the source says in full."""
    if not source or not reading.tools or reading.tools[0].format != "mcpb":
        return False
    written = {tool.name for each in source for tool in each.tools}
    return 2 * sum(tool.name in written for tool in reading.tools) >= len(reading.tools)
