"""Offsets of values in YAML. Text reached through an alias or a merge is found where it was written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from toolcat.documents.routes import Route
from toolcat.documents.yaml_text import is_merge_key, start_of, with_events
from toolcat.model import SourceText


class _Outline(NamedTuple):
    start: int
    end: int
    members: dict[str, _Outline]
    is_sequence: bool = False


def trace_yaml(source: SourceText, root: Route) -> None:
    documents = with_events(source.text, _outline_documents)
    whole = _Outline(0, len(source.text), {str(number): outline for number, outline in enumerate(documents)})
    pending = [(root, whole if source.several_documents else documents[0])]
    while pending:
        route, outline = pending.pop()
        route.start, route.end = outline.start, outline.end
        pending += [(branch, outline.members[key]) for key, branch in route.branches.items() if key in outline.members]


def _outline_documents(events: Iterator[Any]) -> list[_Outline]:
    anchors: dict[str, _Outline] = {}
    no_members: dict[str, _Outline] = {}
    # Where the last value's text ended. A block collection's own end mark lies on a later line.
    last_end = 0

    def outline(event: Any, key_event: Any = None) -> _Outline:
        nonlocal last_end
        last_end = event.end_mark.index
        if type(event) is yaml.AliasEvent:
            return anchors[str(event.anchor)]
        if type(event) is yaml.ScalarEvent:
            node = _Outline(start_of(event), last_end, no_members)
        else:
            # A block collection starts on the line below its key, but people look for the key.
            start = key_event if key_event and not event.flow_style else event
            is_sequence = type(event) is yaml.SequenceStartEvent
            members, closing = sequence() if is_sequence else mapping()
            if event.flow_style:
                last_end = closing.end_mark.index
            node = _Outline(start_of(start), last_end, members, is_sequence)
        if event.anchor:
            anchors[event.anchor] = node
        return node

    def sequence() -> tuple[dict[str, _Outline], Any]:
        items: dict[str, _Outline] = {}
        while type(event := next(events)) is not yaml.SequenceEndEvent:
            items[str(len(items))] = outline(event)
        return items, event

    def mapping() -> tuple[dict[str, _Outline], Any]:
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
        return members, key

    return [outline(next(events)) for event in events if type(event) is yaml.DocumentStartEvent]
