"""Turns changes to a tool into edits of the literals and schemas that it was written with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from toolcat.model import Change, Edit, Keys, Tool
from toolcat.readers.source.drafts import Place
from toolcat.readers.source.strings import Character, deletion_edits
from toolcat.readers.typescript import rewriting
from toolcat.readers.typescript.conversion import FieldName
from toolcat.readers.typescript.drafting import Written
from toolcat.readers.typescript.servers import Registered
from toolcat.readers.typescript.syntax import ESCAPE, Site, escaped_value
from toolcat.readers.typescript.values import Obj, Piece, Text, site_of


def give_editors(tools: Sequence[Registered]) -> None:
    """Give each tool an editor, which knows what text other tools rest on too."""
    uses = _Uses(tools)
    for tool in tools:
        tool.draft.editor = SourceEditor(tool.written, uses)


class _Uses:
    """How many parts of all the tools each literal and each member stands for. It is counted when first asked."""

    def __init__(self, tools: Sequence[Registered]) -> None:
        self._tools = tools
        self._counts: Counter[Site] | None = None

    def is_single(self, site: Site) -> bool:
        if self._counts is None:
            found = {(tool.name, *use) for tool in self._tools for use in _sites_in(tool.written)}
            self._counts = Counter(site for _, _, site in found)
        return self._counts[site] == 1


def _sites_in(written: Written) -> Iterator[tuple[Keys, Site]]:
    for keys, name in written.names.items():
        if name.site:
            yield keys, name.site
    for keys, value in written.values.items():
        if isinstance(value, Text):
            yield from ((keys, piece.site) for piece in value.pieces if piece.site)
        elif isinstance(value, Obj) and value.site:
            yield keys, value.site


class SourceEditor:
    def __init__(self, written: Written, uses: _Uses) -> None:
        self._written = written
        self._uses = uses

    def edits(self, tool: Tool, changes: Sequence[Change]) -> list[Edit] | None:
        removed = [site_of(self._written.names.get(change.keys)) for change in changes if change.removes]
        members = [site for site in removed if site and site.node.type == "pair" and self._uses.is_single(site)]
        if len(members) < len(removed):
            return None
        found = rewriting.remove_members(members)
        if found is None:
            return None
        for change in changes:
            if not change.removes:
                edits = self._set_text(change.keys, change.value) if isinstance(change.value, str) else None
                if edits is None:
                    return None
                found += edits
        return found

    def _set_text(self, keys: Keys, new: str) -> list[Edit] | None:
        if keys not in self._written.values:
            return self._describe(keys[:-1], new) if keys[-1] == "description" else None
        old = self._written.values[keys]
        if not isinstance(old, Text) or not old.pieces:
            return None
        if len(new) <= len(old):
            texts = {piece.site.source.path: piece.site.source.text for piece in old.pieces if piece.site}
            written = [character for piece in old.pieces for character in self._characters(piece)]
            return deletion_edits(written, old, new, texts)
        return self._lengthen(old, new)

    def _characters(self, piece: Piece) -> Iterator[Character]:
        if piece.site is None or not self._uses.is_single(piece.site):
            yield from (Character(value, None) for value in piece.text)
            return
        source = piece.site.source
        offset, end = source.offset(piece.start), source.offset(piece.end)
        while offset < end:
            escape = ESCAPE.match(source.text, offset, end)
            value, after = (escaped_value(escape[0]), escape.end()) if escape else (source.text[offset], offset + 1)
            if value:
                yield Character(value, Place(source.path, offset, after))
            offset = after

    def _lengthen(self, old: Text, new: str) -> list[Edit] | None:
        last = old.pieces[-1]
        before = "".join(piece.text for piece in old.pieces[:-1])
        if not last.site or not self._uses.is_single(last.site) or before + last.text != old:
            return None
        if new.startswith(old):
            return [rewriting.rewrite_text(last.site, last.end, last.end, new[len(old) :])]
        if new.startswith(before):
            return [rewriting.rewrite_text(last.site, last.start, last.end, new[len(before) :])]
        return None

    def _describe(self, keys: Keys, text: str) -> list[Edit] | None:
        """Give a description to a parameter that has none."""
        name, schema = self._written.names.get(keys), site_of(self._written.values.get(keys))
        if isinstance(name, FieldName) and name.site and self._uses.is_single(name.site):
            return rewriting.add_describe_call(name.site, text)
        if schema and schema.node.type == "object" and self._uses.is_single(schema):
            return rewriting.add_description_member(schema, text)
        return None
