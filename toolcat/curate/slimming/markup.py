"""Turns the HTML in a description into plain text, and leaves alone what only looks like HTML."""

import html
import re
from collections.abc import Mapping

from toolcat.model import Json

_BLOCKS = frozenset({"p", "div", "blockquote", "pre", "ul", "ol", "dl", "table", "details", "section", "aside"})
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
# `del` and `s` are not here: without its tags, struck text would say the opposite.
_ELEMENTS = _BLOCKS | {"li", "dt", "dd", "thead", "tbody", "tfoot", "tr", "th", "td", "caption", "summary"}
_ELEMENTS |= {"a", "b", "i", "u", "em", "strong", "span", "small", "font", "sup", "code", "tt", "kbd", "samp"}
_VOID = frozenset({"br", "hr"})
_END_IS_OPTIONAL = frozenset({"p", "li"})
_CODE_OR_TAG = re.compile(
    r"(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))|``[^\n]{1,500}?``|`[^`\n]*+`"
    r"|<(?P<end>/)?(?P<name>[A-Za-z][\w:.-]*+)(?:\s[^<>=]{0,100}+=[^<>]{0,2000}+|\s*+/?)>"
)
_ABOUT_MARKUP = re.compile(r"(?<![./#-])\b(?:x?html5?|xml|markup|ssml|jsx|svg|rich[ -]text)\b(?![./]\w)", re.I)
_BEFORE_EXAMPLE = re.compile(r"""(?:\b(?:e\.g\.|examples?|such as|like)[:,]?\s*["']?|(?:^|[\s(:])["'])$""", re.I)
_AFTER_MENTION = re.compile(r"\s*(?:tags?|elements?)\b")


def with_plain_description(holder: Mapping[str, Json]) -> Mapping[str, Json]:
    text = holder.get("description")
    if not isinstance(text, str) or (plain := plain_text(text)) == text:
        return holder
    return {**holder, "description": plain}


def is_about_html(tool_name: str) -> bool:
    """Whether a tool's name says that the tags in its texts are their subject."""
    return "html" in tool_name.lower()


def plain_text(text: str) -> str:
    """Return a text without its HTML. Link targets, code, lists and paragraph breaks are kept."""
    tags = _markup_in(text)
    if not tags:
        return text
    from toolcat.curate.slimming.rendering import render

    pieces, done = [], 0
    for tag in tags:
        pieces += [_as_data(text[done : tag.start()]), tag[0]]
        done = tag.end()
    plain = render("".join(pieces) + _as_data(text[done:]))
    # Escaped tags are the author's text. Once unescaped, the next reader would take them for markup.
    return text if _markup_in(plain) else plain


def _as_data(text: str) -> str:
    """Escape what a parser must take as text: every `<`, and the entities in code spans."""
    literal = _CODE_OR_TAG.sub(lambda found: html.escape(found[0], quote=False), text)
    # A parser would read the `&copy` of `?a=1&copy=2` as a character.
    return re.sub(r"&(?!#?\w+;)", "&amp;", literal).replace("<", "&lt;")


def _markup_in(text: str) -> list[re.Match[str]]:
    """Return the tags that format a text, in order, as opposed to those that it talks about."""
    if "<" not in text:
        return []
    tags = [found for found in _CODE_OR_TAG.finditer(text) if found["name"]]
    if not tags:
        return []
    is_html_throughout = not text[: tags[0].start()].strip() and tags[0]["name"].lower() in _BLOCKS
    if not is_html_throughout and _ABOUT_MARKUP.search(_CODE_OR_TAG.sub(" ", text)):
        return []
    ends = _ends_of(tags)
    markup: list[re.Match[str]] = []
    literal_until = 0
    for tag in tags:
        if tag["end"] or tag.start() < literal_until:
            continue
        name, end = tag["name"].lower(), ends.get(tag)
        before = text[max(0, tag.start() - 20) : tag.start()]
        is_example = not is_html_throughout and name != "a" and bool(_BEFORE_EXAMPLE.search(before))
        if end and (name not in _ELEMENTS or is_example):
            literal_until = end.end()
        elif end:
            markup += [tag, end]
        elif not is_example and _stands_alone(name, before) and not _AFTER_MENTION.match(text, tag.end()):
            markup.append(tag)
    return sorted(markup, key=lambda tag: tag.start())


def _ends_of(tags: list[re.Match[str]]) -> dict[re.Match[str], re.Match[str]]:
    """Return the end tag of each start tag that has one."""
    unclosed: dict[str, list[re.Match[str]]] = {}
    ends = {}
    for tag in tags:
        starts = unclosed.setdefault(tag["name"].lower(), [])
        if not tag["end"]:
            starts.append(tag)
        elif starts:
            ends[starts.pop()] = tag
    return ends


def _stands_alone(name: str, before: str) -> bool:
    """Whether a tag with no end tag is markup. In the middle of a sentence, `<p>` is a placeholder."""
    if name in _VOID:
        return not re.search(r"\b(?:a|an|the|with|use|as|by|to|into) $", before, re.I)
    return name in _END_IS_OPTIONAL and (name == "li" or not before.strip() or before.rstrip(" ")[-1] in ".!?>\n")
