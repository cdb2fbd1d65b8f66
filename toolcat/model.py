"""The plain values that every other layer exchanges."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

Json: TypeAlias = Any
Schema: TypeAlias = Mapping[str, Json]
Key: TypeAlias = str | int
Keys: TypeAlias = tuple[Key, ...]

VISIBLE_FIELDS = ("name", "description", "inputSchema")

_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def compact_json(value: Json) -> str:
    """JSON as it is sent to a model: no spaces, keys in the order written, non-ASCII unescaped."""
    return _compact(value)


def as_object(value: Json) -> dict[str, Json]:
    """The value, or an empty object in place of anything else."""
    return value if isinstance(value, dict) else {}


def is_text_list(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    type(None): "null",
}


def type_name(value: Json) -> str:
    return _TYPE_NAMES[type(value)]


def json_pointer(keys: Iterable[Key]) -> str:
    return "".join(
        [f"/{key}" if type(key) is int else f"/{str(key).replace('~', '~0').replace('/', '~1')}" for key in keys]
    )


class Severity(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return ("note", "warning", "error").index(self.value)


class Region(NamedTuple):
    """A stretch of a file. Lines and columns count from 1, in characters, and the end is just past the last one."""

    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column


class Location(NamedTuple):
    """A value in a file. In a file of several documents, the first key is the document's number."""

    path: str
    keys: Keys = ()

    @property
    def pointer(self) -> str:
        return json_pointer(self.keys)

    @property
    def region(self) -> Region | None:
        """Where the value starts and ends, if that is known already. Otherwise it is found by following `keys`."""
        return None

    def child(self, *keys: Key) -> Location:
        # Readers make one for every value they touch, and this skips the slower generated constructor.
        return tuple.__new__(Location, (self.path, self.keys + keys))


class TextLocation(Location):
    """A place in a file that has no keys to follow, such as prose or code. `keys` only names it.

    It is a subclass because programs may unpack a `Location` as a pair.
    """

    _region: Region

    def __new__(cls, path: str, keys: Keys, region: Region) -> TextLocation:
        location = tuple.__new__(cls, (path, keys))
        location._region = region
        return location

    @property
    def region(self) -> Region:
        return self._region

    def child(self, *keys: Key) -> Location:
        return TextLocation(self.path, self.keys + keys, self._region)

    def __getnewargs__(self) -> tuple[str, Keys, Region]:
        return self.path, self.keys, self._region

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Location) and other.region != self._region:
            return False
        return tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.path, self.keys, self._region))


class Edit(NamedTuple):
    """New text for the characters of a file from `start` up to `end`. Where those are equal, it is an insertion."""

    path: str
    start: int
    end: int
    text: str


class Change(NamedTuple):
    """A new value for one part of a tool's definition, or the removal of that part."""

    keys: Keys
    value: Json = None
    removes: bool = False


class Editor(Protocol):
    """Turns changes to a tool into edits of the files that define it. The tool's reader supplies it."""

    def edits(self, tool: Tool, changes: Sequence[Change]) -> list[Edit] | None:
        """Return the edits that make all the changes, or None if any of them cannot be made."""


class Origin(NamedTuple):
    """Where a value was written. `moved` lists only the members that were written somewhere else."""

    location: Location
    moved: Mapping[Key, Origin] | None = None

    def at(self, *keys: Key) -> Origin:
        origin = self
        for depth, key in enumerate(keys):
            if not origin.moved or key not in origin.moved:
                return Origin(origin.location.child(*keys[depth:]))
            origin = origin.moved[key]
        return origin


class SourceText(NamedTuple):
    """A file's text, kept so that lines and columns can be worked out later."""

    text: str
    syntax: Literal["json", "yaml", "markdown", "code"]
    several_documents: bool = False


@dataclass(frozen=True)
class Server:
    name: str
    declared: bool = False
    """False where the name was guessed from a path."""
    instructions: str = ""
    tag_descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)
    instructions_at: Location | None = field(default=None, compare=False)
    """Where source gives the instructions. In a saved list they stand beside the tools."""


@dataclass(frozen=True, eq=False)
class Tool:
    """One tool, whatever format it came from. Tools compare by identity, since names can repeat."""

    name: str
    definition: Mapping[str, Json] = field(repr=False)
    """The tool in MCP's shape, with every field that its author wrote."""
    origin: Origin = field(repr=False)
    server: Server
    format: str = "mcp"
    stated_summary: str = ""
    """OpenAPI's `summary`, or curation's. Without one, the summary is cut from the description."""
    tags: tuple[str, ...] = ()
    deprecated: bool = False
    route: str = ""
    """An operation's method and path."""
    qualified: bool = False
    """Whether another server of the catalog uses the same name."""
    document: str = field(default="", repr=False)
    """A skill's whole file, which is what a model loads in place of a definition."""
    unknown: frozenset[Keys] = frozenset()
    """The parts of `definition` that the reader could not work out. Unlike a missing part, they may hold anything."""
    module: str = ""
    """For a tool that was read from source, the file that defines it."""
    is_conditional: bool = False
    """Whether source registers it only under some condition, such as a flag, so that a server may not list it."""
    is_approximate: bool = False
    """Whether its framework may spell the definition a little otherwise, though it means the same."""
    written: Tool | None = field(default=None, repr=False)
    """For a tool of a snapshot, the same tool as its author wrote it. Findings point there, and fixes go there."""
    editor: Editor | None = field(default=None, repr=False)
    """How to change the text that defines it. None where that text must not be changed."""
    original: Tool | None = field(default=None, repr=False)
    """For a tool that curation changed, the tool as it was read, which is what its server knows."""
    keywords: tuple[str, ...] = ()
    """The owner's words for finding it. A search matches them, and a model never sees them."""
    hidden: tuple[str, ...] = ()
    """The optional parameters that curation took out of `definition`."""
    curated_at: Mapping[Key, Location] = field(default_factory=dict, repr=False)
    """Where the configuration gives its `name`, `summary` or `description`, for each that curation replaced."""

    @property
    def as_read(self) -> Tool:
        """The tool before curation."""
        return self.original or self

    @property
    def has_source(self) -> bool:
        """Whether the code that defines it is here."""
        return bool(self.module or self.written)

    @property
    def is_snapshot_only(self) -> bool:
        """Whether it is known only from what a server listed, as someone else's tool is."""
        return self.format == "mcp" and not self.has_source and self.editor is None

    @property
    def is_exact(self) -> bool:
        """Whether the definition is just what a client gets, so that its token counts are exact."""
        return not self.unknown and not self.is_approximate

    def knows(self, *keys: Key) -> bool:
        """Whether a part of `definition`, and all that is inside it, was worked out."""
        return not any(part[: len(keys)] == keys[: len(part)] for part in self.unknown)

    @property
    def is_skill(self) -> bool:
        return self.format == "skill"

    @property
    def is_app_only(self) -> bool:
        """Whether only an app's interface may call it, so that no model sees it."""
        visibility = as_object(as_object(self.definition.get("_meta")).get("ui")).get("visibility")
        return isinstance(visibility, list) and "app" in visibility and "model" not in visibility

    @property
    def qualified_name(self) -> str:
        return f"{self.server.name}/{self.name}"

    @property
    def known_names(self) -> tuple[str, ...]:
        """What the owner's files may call it: its name with and without its server, after and before curation."""
        return self.qualified_name, self.name, self.as_read.qualified_name, self.as_read.name

    @property
    def id(self) -> str:
        return self.qualified_name if self.qualified else self.name

    @property
    def stable_id(self) -> str:
        """An identity that outlives moving the file or adding a server."""
        return self.qualified_name if self.server.declared else self.name

    @property
    def description(self) -> str:
        description = self.definition.get("description")
        return description if isinstance(description, str) else ""

    @property
    def input_schema(self) -> Mapping[str, Json]:
        schema = self.definition.get("inputSchema")
        return schema if isinstance(schema, dict) else {}

    @property
    def parameters(self) -> Mapping[str, Json]:
        properties = self.input_schema.get("properties")
        return properties if isinstance(properties, dict) else {}

    @property
    def annotations(self) -> Mapping[str, Json]:
        annotations = self.definition.get("annotations")
        return annotations if isinstance(annotations, dict) else {}

    @property
    def visible(self) -> dict[str, Json]:
        """The fields that a model sees."""
        return {key: self.definition[key] for key in VISIBLE_FIELDS if self.definition.get(key) is not None}

    @property
    def summary_keys(self) -> Keys:
        return ("summary",) if self.stated_summary else ("description",)

    def locate(self, *keys: Key) -> Location:
        """The place where a field of `definition` was written, through any `$ref`."""
        return self.origin.at(*keys).location

    def locate_for_owner(self, *keys: Key) -> Location:
        """The place to change a field: the configuration if curation gave it, else its source or its saved file."""
        if keys and keys[0] in self.curated_at:
            return self.curated_at[keys[0]]
        return (self.written or self).locate(*keys)


def tools_by_server(tools: Iterable[Tool]) -> dict[str, list[Tool]]:
    by_server: dict[str, list[Tool]] = {}
    for tool in tools:
        by_server.setdefault(tool.server.name, []).append(tool)
    return by_server


class DefectKind(StrEnum):
    """What a reader can find wrong. A rule's file names the kind that it reports."""

    MALFORMED = "malformed-tool"
    PARTIAL = "partial-catalog"
    UNRESOLVED = "unresolved-ref"
    UNREADABLE = "unreadable-tool"
    STALE = "stale-snapshot"
    CURATION = "stale-curation"


class Defect(NamedTuple):
    """Something that a reader met and read past."""

    kind: DefectKind
    cause: str
    location: Location
    tool_name: str = ""

    @property
    def is_about_snapshot(self) -> bool:
        return self.kind is DefectKind.STALE

    @property
    def rule(self) -> str:
        """The id of the built-in rule that reports it, for programs that read `Catalog.defects`."""
        return self.kind.value


@dataclass(frozen=True)
class Catalog:
    """All the tools that one model sees together."""

    tools: tuple[Tool, ...]
    name: str = ""
    defects: tuple[Defect, ...] = ()
    sources: Mapping[str, SourceText] = field(default_factory=dict, repr=False)
    has_siblings: bool = False
    """Whether its repository has other catalogs."""
    homes: tuple[str, ...] = ()
    """The files, and folders of one-tool files, that it was read from."""
    dropped: tuple[Tool, ...] = field(default=(), repr=False)
    """The tools that curation left out, with the ids that they had."""

    @classmethod
    def of(
        cls,
        tools: Iterable[Tool],
        name: str = "",
        defects: Iterable[Defect] = (),
        sources: Mapping[str, SourceText] | None = None,
    ) -> Catalog:
        """Gather tools, and qualify the names that several servers use."""
        tools = tuple(tools)
        users = Counter(tool_name for tool_name, _ in {(tool.name, tool.server.name) for tool in tools})
        named = (
            tool if tool.qualified == (users[tool.name] > 1) else replace(tool, qualified=not tool.qualified)
            for tool in tools
        )
        return cls(tuple(named), name, tuple(defects), sources or {})

    @property
    def servers(self) -> list[Server]:
        return list({tool.server.name: tool.server for tool in self.tools}.values())

    @property
    def distinct_tools(self) -> list[Tool]:
        """The first tool of each id."""
        first: dict[str, Tool] = {}
        for tool in self.tools:
            first.setdefault(tool.id, tool)
        return list(first.values())

    @property
    def partial(self) -> bool:
        """Whether there may be more tools than were read."""
        return any(
            defect.kind is DefectKind.PARTIAL or (defect.kind is DefectKind.UNREADABLE and not defect.tool_name)
            for defect in self.defects
        )


class Topic(StrEnum):
    """What a check is about. Other features pick findings by this, so that they need not know any rule's id."""

    OTHER = "other"
    CONFUSION = "confusion"
    """Tools that a model could take for one another, by their names or their purposes."""
    PARAMETERS_IN_SUMMARY = "parameters-in-summary"
    NO_DESCRIPTION = "no-description"
    REPEATED_SCHEMAS = "repeated-schemas"


class Size(NamedTuple):
    """How large a fault is, such as 1,500 tokens."""

    amount: int
    unit: str


class Safety(StrEnum):
    """Whether a fix is sure to keep what a tool's text means."""

    SAFE = "safe"
    UNSAFE = "unsafe"


@dataclass(frozen=True)
class FaultyPart:
    """The part of a tool that is at fault, which a fix starts from."""

    tool: Tool = field(compare=False, repr=False)
    keys: Keys


class Paste(NamedTuple):
    """Lines for the configuration."""

    instruction: str
    """A sentence that says what they do and where they go, and ends with a colon."""
    lines: str
    saves: int | None = None
    """How many tokens a turn they save, if that was measured."""


class Member(NamedTuple):
    """One tool's part in a finding."""

    tool: str
    """The tool's id; empty where the fault lies in no one tool."""
    location: Location
    fingerprint: str
    excerpt: str = ""
    detail: str = ""
    """What is wrong with this member, where the finding speaks of them all."""
    stable_tool: str = ""
    """The tool's `stable_id`."""
    size: Size | None = None
    """Set for a fault that can grow, such as a cost over its budget."""
    former_fingerprint: str = ""
    """What a baseline of format version 1 holds in place of `fingerprint`, where the two differ."""
    part: FaultyPart | None = None
    """Set where the fault lies in a tool."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    help: str
    fingerprint: str
    members: tuple[Member, ...]
    kind: str = ""
    pairs: tuple[tuple[str, str], ...] = ()
    is_cluster: bool = False
    """Whether the fault lies between the members, rather than in each of them."""
    habit: str = ""
    """Equal for findings that have one cause, such as the same two synonyms."""
    topic: Topic = Topic.OTHER
    statement: str = ""
    """The message without its opening, which names the tool or counts the tools."""
    fix: Safety | None = None
    """Set by `check` where `--fix` can mend some or all of the members."""
    is_fix_partial: bool = False
    """Whether a member is known that the fix cannot mend."""
    paste: Paste | None = None
    """Set by `check` where the tool is someone else's, and curation can clear the finding."""
    score: float | None = None
    """For confusable tools, how likely the likeliest pair is to be confused, from 0 to 1."""

    @property
    def full_help(self) -> str:
        return f"{self.help} {self.paste.instruction}\n{self.paste.lines}".lstrip() if self.paste else self.help

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(member.tool for member in self.members if member.tool))

    @property
    def locations(self) -> list[Location]:
        return list(dict.fromkeys(member.location for member in self.members))


@dataclass(frozen=True)
class Group:
    name: str
    description: str
    tools: tuple[Tool, ...]
    parent: str = ""
