"""Estimates of what providers bill for tool definitions, from the dated figures of `billing.yaml`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from toolcat.display.wording import plural
from toolcat.documents.parsing import read_bundled
from toolcat.errors import ToolcatError, unknown
from toolcat.model import Json, Tool, compact_json
from toolcat.tokens.counting import full_tokens
from toolcat.tokens.tokenizer import Tokenizer

_SCHEMA_KEYWORDS: Final = (
    *("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"),
    *("not", "if", "then", "else", "contains", "propertyNames"),
)
_SCHEMA_MAP_KEYWORDS: Final = ("$defs", "definitions", "patternProperties", "dependentSchemas")


class Model(NamedTuple):
    provider: str
    name: str


class Range(NamedTuple):
    low: int
    high: int


@dataclass(frozen=True)
class Estimate:
    model: Model
    tools: Mapping[Tool, Range]
    overhead: int
    """Billed once for a request, however many tools it has."""
    basis: str
    date: str
    sources: list[str]

    @property
    def definitions(self) -> Range:
        return Range(sum(cost.low for cost in self.tools.values()), sum(cost.high for cost in self.tools.values()))

    @property
    def total(self) -> Range:
        return Range(*(tokens + self.overhead for tokens in self.definitions))


@cache
def _data() -> Json:
    return read_bundled(Path(__file__).with_name("billing.yaml")).documents[0].value


def model_of(choice: str) -> Model:
    """Return the model that `PROVIDER` or `PROVIDER:MODEL` names. An API's id, such as `claude-haiku-4-5`, will do."""
    provider, _, name = choice.lower().partition(":")
    if provider not in _data():
        raise ToolcatError(unknown("provider", provider, _data()))
    models = _data()[provider]["models"]
    undated = re.sub(r"^claude-|-(\d{8}|\d{4}-\d\d-\d\d|latest)$", "", name)
    short = re.sub(r"(?<=\d)-(?=\d$)", ".", undated) or _data()[provider]["default"]
    if short not in models:
        raise ToolcatError(f"no published figures for `{choice}`; choose from {', '.join(models)}")
    return Model(provider, short)


def estimate(tools: Sequence[Tool], model: Model, tokenizer: Tokenizer) -> Estimate:
    """Estimate what a model bills for the tools. `tokenizer` is used only if it has the provider's encoding."""
    functions = [tool for tool in tools if not tool.is_skill]
    if not functions:
        raise ToolcatError("skills are not sent as tools, so --provider has nothing to estimate")
    provider = _data()[model.provider]
    figures = provider | provider["models"][model.name]
    if tokenizer.encoding != figures["encoding"]:
        tokenizer = Tokenizer(figures["encoding"])
    method = _by_formula if "formula" in figures else _by_ratio
    costs, basis = method(functions, figures, tokenizer)
    if skills := len(tools) - len(functions):
        basis += f" It leaves out {plural(skills, 'skill')}."
    by_tool = dict(zip(functions, costs, strict=True))
    return Estimate(model, by_tool, figures["overhead"], basis, figures["date"], figures["sources"])


def _by_ratio(tools: Sequence[Tool], figures: Json, tokenizer: Tokenizer) -> tuple[list[Range], str]:
    """Return each tool's cost as a multiple of its local count, and the basis in words."""
    low, high = figures["ratios"][figures["tokenizer"]]
    basis = (
        f"{low:.2f} to {high:.2f} times the {tokenizer.encoding} count, as reported for prose and for code. "
        "No ratio is published for tool definitions."
    )
    return [Range(round(full * low), round(full * high)) for full in full_tokens(tools, tokenizer)], basis


class _Term(NamedTuple):
    """One line of the cookbook's sum: a constant, plus the tokens of a text."""

    constant: int
    text: str = ""


def _by_formula(tools: Sequence[Tool], figures: Json, tokenizer: Tokenizer) -> tuple[list[Range], str]:
    """Return each tool's cost by the formula of OpenAI's cookbook, and the basis in words."""
    formula = figures["formula"]
    top_level_terms, nested_terms = [], []
    for tool in tools:
        heading = _Term(figures["function"], f"{tool.name}:{tool.description.removesuffix('.')}")
        top_level_terms.append([heading, *_property_terms(tool.parameters, formula)])
        nested_terms.append(list(_nested_terms(tool.input_schema, formula)))
    totals = zip(_add_up(top_level_terms, tokenizer), _add_up(nested_terms, tokenizer), strict=True)
    costs = [Range(top_level, top_level + nested) for top_level, nested in totals]
    basis = "The cookbook's formula, which covers no newer model and ignores defaults, bounds, patterns and examples."
    if nested := sum(cost.high > cost.low for cost in costs):
        basis += f" It also ignores the nested schemas of {plural(nested, 'tool')}; the high figure adds them."
    return costs, basis


def _add_up(sums: list[list[_Term]], tokenizer: Tokenizer) -> list[int]:
    """Return the tokens of each list of terms."""
    counts = iter(tokenizer.count_each(term.text for terms in sums for term in terms))
    return [sum(term.constant + next(counts) for term in terms) for terms in sums]


def _property_terms(properties: Json, formula: Json) -> Iterator[_Term]:
    if isinstance(properties, dict) and properties:
        yield _Term(formula["properties"])
        for key, value in properties.items():
            schema = value if isinstance(value, dict) else {}
            yield _Term(formula["property"], f"{key}:{_type_and_description(schema)}")
            yield from _enum_terms(schema, formula)


def _enum_terms(schema: Json, formula: Json) -> Iterator[_Term]:
    if isinstance(values := schema.get("enum"), list) and values:
        yield _Term(formula["enum"])
        yield from (_Term(formula["enum_value"], _as_text(value)) for value in values)


def _nested_terms(root: Json, formula: Json) -> Iterator[_Term]:
    """The same formula, carried on below the top-level properties where the cookbook stops."""
    pending = [root]
    while pending:
        schema = pending.pop()
        if isinstance(properties := schema.get("properties"), dict):
            pending += (child for child in properties.values() if isinstance(child, dict))
            if schema is not root:
                yield from _property_terms(properties, formula)
        for keyword, value in schema.items():
            if keyword in _SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
                yield from _property_terms(value, formula)
                pending += (child for child in value.values() if isinstance(child, dict))
            elif keyword in _SCHEMA_KEYWORDS:
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, dict) and child:
                        yield _Term(0, _type_and_description(child))
                        yield from _enum_terms(child, formula)
                        pending.append(child)


def _type_and_description(schema: Json) -> str:
    return f"{_as_text(schema.get('type', ''))}:{_as_text(schema.get('description', '')).removesuffix('.')}"


def _as_text(value: Json) -> str:
    return value if isinstance(value, str) else compact_json(value)
