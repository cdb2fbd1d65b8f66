"""What a check is given, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from toolcat.confusion.clusters import Cluster, cluster_pairs
from toolcat.confusion.detection import confusable_pairs
from toolcat.english.language import is_english
from toolcat.english.lexicon import Lexicon, english
from toolcat.english.names import ParsedName, parse_names
from toolcat.english.summary import summary_of
from toolcat.lazy import lazy
from toolcat.model import Catalog, Json, Keys, Location, Severity, Tool, Topic
from toolcat.targets.constructs import Construct, ConstructFinder
from toolcat.targets.limits import PROTOCOL, limits_for
from toolcat.tokens.counting import full_text
from toolcat.tokens.tokenizer import Tokenizer

Options = Mapping[str, Json]
SCHEMA_FIELDS = ("inputSchema", "outputSchema")


@dataclass(eq=False, repr=False)
class Context:
    """A catalog, and the facts about it that several checks need."""

    catalog: Catalog
    tokenizer: Tokenizer
    targets: tuple[str, ...] = ()
    """The clients and providers that the owner chose."""
    synonyms: Sequence[Sequence[str]] = ()

    @property
    def tools(self) -> tuple[Tool, ...]:
        return self.catalog.tools

    @lazy
    def without_skills(self) -> Context:
        """A skill is read, not called, so limits on tools do not bear on it."""
        tools = tuple(tool for tool in self.tools if not tool.is_skill)
        return self if len(tools) == len(self.tools) else replace(self, catalog=replace(self.catalog, tools=tools))

    @lazy
    def lexicon(self) -> Lexicon:
        return english().with_synonyms(self.synonyms) if self.synonyms else english()

    @lazy
    def confusions(self) -> list[Cluster]:
        return list(cluster_pairs(confusable_pairs(self.names, self.lexicon)))

    @lazy
    def names(self) -> dict[Tool, ParsedName]:
        return parse_names(self.tools, self.lexicon)

    @lazy
    def full_texts(self) -> dict[Tool, str]:
        """What a model sees of each tool, as compact JSON: quick to search before walking a schema."""
        return {tool: full_text(tool) for tool in self.tools}

    @lazy
    def schemas(self) -> dict[Tool, Mapping[str, Json]]:
        """Each input schema, as one object for all the tools that spell it alike, so that it is examined once."""
        first: dict[str, Mapping[str, Json]] = {}
        texts = ((tool, text.partition(',"inputSchema":')[2]) for tool, text in self.full_texts.items())
        return {tool: first.setdefault(text, tool.input_schema) if not tool.document else {} for tool, text in texts}

    def schemas_of(self, tool: Tool) -> dict[str, Mapping[str, Json]]:
        """The tool's schemas that are objects, by field."""
        written = {field: tool.definition.get(field) for field in SCHEMA_FIELDS}
        found: dict[str, Json] = {field: schema for field, schema in written.items() if isinstance(schema, dict)}
        return found | {"inputSchema": self.schemas[tool]} if "inputSchema" in found else found

    @lazy
    def constructs(self) -> list[tuple[Tool, str, list[Construct]]]:
        """Each schema that holds any construct of note, with its tool and field. Only inputs reach a provider."""
        targets = {"inputSchema": self.targets, "outputSchema": (PROTOCOL,)}
        finders = {field: ConstructFinder(limits_for(chosen)) for field, chosen in targets.items()}
        return [
            (tool, field, inside)
            for tool in self.tools
            for field, schema in self.schemas_of(tool).items()
            if (inside := finders[field].find(schema))
        ]

    @lazy
    def english_summaries(self) -> dict[Tool, str]:
        return {tool: summary for tool in self.tools if (summary := summary_of(tool)) and is_english(summary)}

    @lazy
    def full_tokens(self) -> dict[Tool, int]:
        return dict(zip(self.tools, self.counting(), strict=True))

    @lazy
    def counting(self) -> Callable[[], list[int]]:
        """Touching this starts the count of `full_tokens`, which may then run beside other checks."""
        return self.tokenizer.start_counting(self.full_texts.values())


class Place(NamedTuple):
    tool: Tool | None
    keys: Keys = ()
    """Within the tool's definition."""
    excerpt: str = ""
    identity: str = ""
    """Stands for `keys` in the fingerprint, where those hold a list index or do not tell two faults apart."""
    location: Location | None = None
    """For a fault that lies in no tool."""


def at_summary(tool: Tool, excerpt: str | None = None) -> Place:
    return Place(tool, tool.summary_keys, summary_of(tool) if excerpt is None else excerpt)


def at_name(tool: Tool) -> Place:
    return Place(tool, ("name",), summary_of(tool))


class Hit(NamedTuple):
    """One fault. The rule's file has the words for each `kind`, and `values` fills them in."""

    places: list[Place]
    kind: str = "default"
    values: Mapping[str, object] = {}
    severity: Severity | None = None
    pairs: tuple[tuple[Tool, Tool], ...] = ()
    habit: str = ""
    """What this fault has in common with others that have the same cause."""
    among: Callable[[set[Tool | None]], Iterable[Hit]] | None = None
    """What is left of a cluster where only some of its tools count."""


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    run: Callable[[Context, Options], Iterable[Hit]]
    options: Options = field(default_factory=dict)
    """Each option that it takes, with its default. A rule's value must be of the same type."""
    needs_full_tokens: bool = False
    topic: Topic = Topic.OTHER


def check(
    *, needs_full_tokens: bool = False, topic: Topic = Topic.OTHER, **options: Json
) -> Callable[[Callable[[Context, Options], Iterable[Hit]]], Check]:
    return lambda run: Check(run, options, needs_full_tokens, topic)
