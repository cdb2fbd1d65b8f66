"""Offsets of values in YAML. Text reached through an alias or a merge is found where it was written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from toolcat.documents.routes import Route
from toolcat.documents.yaml_text import is_merge_key, start_of, with_events
from toolcat.model import SourceText


class _Outline(NamedTuple):
    offset: int
    members: dict[str, _Outline]
    is_sequence: bool = False


def trace_yaml(source: SourceText, root: Route) -> None:
    documents = with_events(source.text, _outline_documents)
    whole = _Outline(0, {str(number): outline for number, outline in enumerate(documents)})
    pending = [(root, whole if source.several_documents else documents[0])]
    while pending:
        route, outline = pending.pop()
        route.offset = outline.offset
        pending += [(branch, outline.members[key]) for key, branch in route.branches.items() if key in outline.members]


def _outline_documents(events: Iterator[Any]) -> list[_Outline]:
    anchors: dict[str, _Outline] = {}
    no_members: dict[str, _Outline] = {}

    def outline(event: Any, key_event: Any = None) -> _Outline:
        if type(event) is yaml.AliasEvent:
            return anchors[str(event.anchor)]
        if type(event) is yaml.ScalarEvent:
            node = _Outline(start_of(event), no_members)
        else:
            # A block collection starts on the line below its key, but people look for the key.
            start = key_event if key_event and not event.flow_style else event
            is_sequence = type(event) is yaml.SequenceStartEvent
            node = _Outline(start_of(start), sequence() if is_sequence else mapping(), is_sequence)
        if event.anchor:
            anchors[event.anchor] = node
        return node

    def sequence() -> dict[str, _Outline]:
        items: dict[str, _Outline] = {}
        while type(event := next(events)) is not yaml.SequenceEndEvent:
            items[str(len(items))] = outline(event)
        return items

    def mapping() -> dict[str, _Outline]:
        members: dict[str, _Outline] = {}
        while type(key := next(events)) is not yaml.MappingEndEvent:
            if key.anchor:
                outline(key)
            value = outline(next(events), key)
            if is_merge_key(key):
                for merged in value.members.values() if value.is_sequence else [value]:
                    members = merged.members | members
            else:
                members[getattr(key, "value", "")] = value
        return members

    return [outline(next(events)) for event in events if type(event) is yaml.DocumentStartEvent]
