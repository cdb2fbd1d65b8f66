"""Where the values of a JSON or YAML text stand, with the keys and styles that editing them needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from json import JSONDecoder
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any, Literal

from toolcat.documents.json_text import skip_space
from toolcat.model import Keys, SourceText

_skip_json = JSONDecoder(parse_int=str, object_pairs_hook=len).raw_decode
_BETWEEN_JSON_VALUES = re.compile(r"[ \t\r\n,:]*")
_JSON_KINDS: dict[str, Kind] = {"{": "mapping", "[": "sequence", '"': "text"}

Kind = Literal["mapping", "sequence", "text", "other"]


@dataclass(eq=False, repr=False, slots=True)
class Written:
    """One value as it was written."""

    kind: Kind
    start: int
    end: int
    key_start: int = 0
    key_end: int = 0
    members: dict[str, Written] | None = None
    """By key or index. In JSON they are found on demand."""
    in_flow: bool = True
    """Whether it stands between brackets, or, for a collection, has its own."""
    style: str = '"'
    """A text's quote or block indicator; empty for plain YAML."""
    text: str = ""
    """A YAML text's value."""
    is_shared: bool = False
    """Whether a YAML alias repeats it."""
    merges: bool = False


@dataclass(eq=False, repr=False)
class Outline:
    source: SourceText
    root: Written = field(init=False)

    def __post_init__(self) -> None:
        text = self.source.text
        if self.source.syntax == "json":
            documents = self._json_members(skip_space(text, 0), has_keys=False)
        else:
            from toolcat.documents.yaml_text import with_events

            documents = with_events(text, lambda events: _yaml_documents(events, text))
        whole = Written("sequence", 0, len(text), members=documents)
        self.root = whole if self.source.several_documents else documents["0"]

    def members(self, holder: Written) -> dict[str, Written]:
        if holder.members is None:
            is_collection = holder.kind in ("mapping", "sequence")
            holder.members = self._json_members(holder.start + 1, holder.kind == "mapping") if is_collection else {}
        return holder.members

    def find(self, keys: Keys) -> Written | None:
        """Return the value at some keys; None if there is none, or if a change to it would show in other places."""
        found = self.root
        for key in keys:
            member = self.members(found).get(str(key))
            if member is None or member.is_shared:
                return None
            found = member
        return found

    def holds_shared(self, value: Written) -> bool:
        return value.is_shared or any(map(self.holds_shared, (value.members or {}).values()))

    def _json_members(self, offset: int, has_keys: bool) -> dict[str, Written]:
        text = self.source.text
        members: dict[str, Written] = {}
        while (offset := _next_json_value(text, offset)) < len(text) and text[offset] not in "]}":
            key, key_start, key_end = str(len(members)), offset, offset
            if has_keys:
                key, key_end = scanstring(text, offset + 1)
                offset = _next_json_value(text, key_end)
            end = _skip_json(text, offset)[1]
            members[key] = Written(_JSON_KINDS.get(text[offset], "other"), offset, end, key_start, key_end)
            offset = end
        return members


def _next_json_value(text: str, offset: int) -> int:
    between = _BETWEEN_JSON_VALUES.match(text, offset)
    return between.end() if between else offset


def _yaml_documents(events: Iterator[Any], text: str) -> dict[str, Written]:
    import yaml

    from toolcat.documents.yaml_text import is_merge_key

    anchors: dict[str, Written] = {}

    def value(event: Any, in_flow: bool) -> Written:
        written = Written("other", event.start_mark.index, event.end_mark.index, members={}, in_flow=in_flow)
        if type(event) is yaml.AliasEvent:
            anchors[str(event.anchor)].is_shared = True
            return written
        if event.anchor:
            anchors[event.anchor] = written
        if type(event) is not yaml.ScalarEvent:
            collection(written, event)
            return written
        written.style, written.text = event.style or "", event.value
        if written.style in ("|", ">"):
            # A block's end mark lies past the blank lines that follow it.
            block = text[written.start : written.end]
            # With `+` in its header they are part of the value, and only the last line break is not the block's.
            keeps_blank_lines = "+" in block.split()[0] and event.value.endswith("\n\n")
            own = block.rpartition("\n")[0].removesuffix("\r") if keeps_blank_lines else block.rstrip(" \t\r\n")
            written.end = written.start + len(own)
        if not (event.anchor or event.tag):
            written.kind = "text"
        return written

    def collection(written: Written, opening: Any) -> None:
        is_mapping = type(opening) is yaml.MappingStartEvent
        written.kind, written.in_flow = "mapping" if is_mapping else "sequence", bool(opening.flow_style)
        members: dict[str, Written] = {}
        while type(event := next(events)) not in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            member = value(event, written.in_flow)
            name = member.text if is_mapping else str(len(members))
            if is_mapping:
                key, member = member, value(next(events), written.in_flow)
                member.key_start, member.key_end = key.start, key.end
                written.merges |= is_merge_key(event)
            members[name] = member
            written.end = member.end
        written.members = members
        if written.in_flow:
            written.end = event.end_mark.index

    starts = (event for event in events if type(event) is yaml.DocumentStartEvent)
    return {str(number): value(next(events), in_flow=False) for number, _ in enumerate(starts)}
