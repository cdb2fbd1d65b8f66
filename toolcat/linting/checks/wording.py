"""Checks that a team configures with words and patterns."""

import re
from collections.abc import Iterator

from toolcat.display.wording import collapse, quoted, shorten, shorten_start
from toolcat.english.language import is_english
from toolcat.english.summary import summary_of
from toolcat.english.words import CJK
from toolcat.errors import ToolcatError, unknown
from toolcat.linting.checks.base import Context, Hit, Options, Place, at_name, at_summary, check
from toolcat.model import Tool

_FIELDS = ("name", "summary", "description", "parameter-names", "parameter-descriptions")
_IDENTIFIER_FIELDS = ("name", "parameter-names")
_CASE_CHANGE = r"|(?-i:(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]))"
_EXCERPT_CONTEXT = 60


@check(
    field="summary",
    forbid=[],
    forbid_patterns=[],
    require=[],
    require_patterns=[],
    case_sensitive=False,
    english_only=False,
)
def wording(context: Context, options: Options) -> Iterator[Hit]:
    if options["field"] not in _FIELDS:
        raise ToolcatError(f"a `wording` rule has an {unknown('field', options['field'], _FIELDS)}")
    forbidden, required = _patterns(options, "forbid"), _patterns(options, "require")
    if not forbidden and not required:
        raise ToolcatError("a `wording` rule needs `forbid`, `forbid_patterns`, `require` or `require_patterns`")
    wanted = quoted([*options["require"], *options["require_patterns"]], last="or")
    for tool in context.tools:
        if options["english_only"] and not is_english(summary_of(tool)):
            continue
        for place, parameter, text in _texts(tool, options["field"]):
            matches = [match for pattern in forbidden if (match := pattern.search(text))]
            if matches:
                first = min(matches, key=lambda match: match.start())
                before, after = text[: first.start()], text[first.end() :]
                excerpt = shorten_start(before, _EXCERPT_CONTEXT) + first[0] + shorten(after, _EXCERPT_CONTEXT)
                values = {"match": shorten(first[0], 140), "parameter": parameter}
                yield Hit([place._replace(excerpt=excerpt)], "forbidden", values)
            if required and not any(pattern.search(text) for pattern in required):
                yield Hit([place], "missing", {"match": wanted, "parameter": parameter})


def _patterns(options: Options, demand: str) -> list[re.Pattern[str]]:
    for option in (demand, f"{demand}_patterns"):
        for item in options[option]:
            if not isinstance(item, str) or not item.strip():
                raise ToolcatError(f"a `wording` rule's `{option}` holds `{item}`; each item must be text, in quotes")
    sources = [_whole_words(phrase, options["field"] in _IDENTIFIER_FIELDS) for phrase in options[demand]]
    patterns = []
    for source in [*sources, *options[f"{demand}_patterns"]]:
        try:
            patterns.append(re.compile(source, 0 if options["case_sensitive"] else re.I))
        except (re.error, OverflowError, RecursionError) as error:
            raise ToolcatError(f"a `wording` rule's pattern `{source}` is not a regular expression: {error}") from None
    return patterns


def _whole_words(phrase: str, in_identifier: bool) -> str:
    """A pattern for the phrase as words of their own. Chinese and Japanese put no space between words."""
    parts = phrase.split()
    edge = _CASE_CHANGE if in_identifier else ""
    letter = rf"[^\W_{CJK}]"
    before = rf"(?:(?<!{letter}){edge})" if re.match(letter, parts[0]) else ""
    after = rf"(?:(?!{letter}){edge})" if re.match(letter, parts[-1][-1]) else ""
    return before + (r"[\W_]?" if in_identifier else " ").join(map(re.escape, parts)) + after


def _texts(tool: Tool, field: str) -> Iterator[tuple[Place, str, str]]:
    """Each text of the field, with its place and the parameter that it belongs to."""
    if field == "name":
        yield at_name(tool), "", tool.name
    elif field == "summary":
        yield at_summary(tool), "", summary_of(tool)
    elif field == "description":
        yield Place(tool, ("description",)), "", collapse(tool.description)
    else:
        for name, schema in tool.parameters.items():
            keys = ("inputSchema", "properties", name)
            text = schema.get("description") if isinstance(schema, dict) else None
            if field == "parameter-names":
                yield Place(tool, keys), name, name
            elif isinstance(text, str):
                yield Place(tool, (*keys, "description")), name, collapse(text)
            else:
                yield Place(tool, keys), name, ""
