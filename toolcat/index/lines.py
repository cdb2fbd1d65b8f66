"""Chooses each tool's index line from its author's words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from toolcat.confusion.detection import pairs_of
from toolcat.english.language import is_english
from toolcat.english.lexicon import english
from toolcat.english.parameter_text import parameter_spans, without_spans
from toolcat.english.prose import Sentence, plain, prose_sentences
from toolcat.english.topics import is_placeholder, topics
from toolcat.english.words import stem, words
from toolcat.index.boilerplate import Boilerplate, find_boilerplate
from toolcat.index.phrases import clipped, tightened, word_count
from toolcat.model import Catalog, Tool

_MOST_SENTENCES = 14
_MOST_SIBLINGS = 20
_LEAD_WORDS = 28
_SHORT_WORDS = 20
_LONGEST_PIECE = 500
_OCCASION = re.compile(
    r"(?:(?:only |always )?(?:use|call)(?: this(?: tool| function)?| it)?(?: only)?|useful|helpful|best|ideal) "
    r"(?:when|whenever|if|(?<!only )after|before)\b|(?:use|best|ideal|only|not) for\b"
    r"|(?:do not|don't|never) use (?:this |it |this tool )?(?:for|when|if|to)\b|当.{1,40}时，?(?:使用|调用)",
    re.I,
)
_ASIDE_TO_READER = re.compile(
    r"(?:requires?|read more|for (?:more|further)|learn more|note|you (?:must|need)|must|to|only|if|when|otherwise|"
    r"by default)\b|\w+: |.*(?:https?://|\bsee |[{}]|\btokens? )",
    re.I,
)
_PREREQUISITE = re.compile(r"\bto (?:find|get) (?:it|them|one)\b|\bafterward|[{}]|\d ?[KMG]B\b|^Requires")


class Worth(IntEnum):
    """How much a piece of a line matters. A budget gives up the lowest first."""

    EXTRA = 1
    PURPOSE = 2
    CONTRAST = 3
    """What tells the tool from a confusable one."""
    OCCASION = 4
    """When to use the tool."""
    OWNERS = 5
    """A line that the owner wrote."""


class Piece(NamedTuple):
    """One sentence of a tool's line."""

    text: str
    worth: Worth


def read_prose(tools: Iterable[Tool]) -> dict[Tool, list[Sentence]]:
    """Return the first sentences of each tool's description, as plain text."""
    return {tool: _sentences_of(tool) for tool in tools}


def _sentences_of(tool: Tool) -> list[Sentence]:
    summary = plain(tool.stated_summary)
    details = tool.description.removeprefix(tool.stated_summary + "\n\n") if summary else tool.description
    sentences = [] if details == tool.stated_summary else list(islice(prose_sentences(details), _MOST_SENTENCES))
    if not summary:
        return sentences
    if sentences and sentences[0].text.lower().startswith(summary.lower().rstrip(".")):
        del sentences[0]
    return [Sentence(summary), *sentences]


def line_pieces(catalog: Catalog, boilerplate: Boilerplate | None = None) -> dict[Tool, list[Piece]]:
    """Return each tool's purpose, when to use it, and whatever separates it from a confusable sibling."""
    prose = read_prose(tool for tool in catalog.distinct_tools if not tool.is_app_only)
    if boilerplate is None:
        boilerplate = find_boilerplate(prose)
    shared_topics = boilerplate.topics()
    usable = {tool: _usable(tool, sentences, boilerplate) for tool, sentences in prose.items()}
    pieces = {tool: _own_pieces(tool, sentences, shared_topics) for tool, sentences in usable.items()}
    said = {tool: {*topics(tool.name), *topics(joined(pieces[tool]))} for tool in pieces}
    for tool, siblings in _siblings(catalog).items():
        if contrast := _contrast(tool, siblings, usable, said):
            pieces[tool] = _with_contrast(pieces[tool], contrast, is_lead=contrast == usable[tool][0].text)
    return pieces


def joined(pieces: Sequence[Piece]) -> str:
    """Return pieces as one line, with a full stop between them where they have none."""
    if not pieces:
        return ""
    *earlier, last = (piece.text for piece in pieces)
    closed = [text if text[-1] in ".!?。！？" else f"{text}." for text in earlier]
    # Chinese and Japanese put no space after a sentence.
    gap = "" if pieces[0].text[-1] in "。！？" else " "
    return gap.join([*closed, last])


def _with_contrast(pieces: list[Piece], contrast: str, *, is_lead: bool) -> list[Piece]:
    """Return the pieces with a contrast added, unless they say it already. It replaces any piece that it holds."""
    kept = [piece for piece in pieces if piece.text.rstrip(".") not in contrast]
    if any(contrast.rstrip(".") in piece.text for piece in kept):
        return pieces
    added = Piece(contrast, Worth.CONTRAST)
    return [added, *kept] if is_lead else [*kept, added]


def _usable(tool: Tool, sentences: list[Sentence], boilerplate: Boilerplate) -> list[Sentence]:
    """Return the sentences that could be in a line, without boilerplate and text about parameters."""
    usable = []
    for number, sentence in enumerate(sentences):
        text = boilerplate.removed_from(sentence.text)
        if text and is_english(text):
            text = tightened(without_spans(text, parameter_spans(tool, text, opening=number == 0)))
        if len(text) > _LONGEST_PIECE:
            text = clipped(text, _LEAD_WORDS)
        if any(map(str.isalpha, text)) and len(text) <= _LONGEST_PIECE and not is_placeholder(text):
            usable.append(sentence._replace(text=text))
    return usable


def _own_pieces(tool: Tool, sentences: list[Sentence], shared_topics: set[str]) -> list[Piece]:
    """Return the pieces that a tool's line has whatever its siblings are."""
    if not sentences:
        return []
    lead, in_name = sentences[0].text, shared_topics.union(topics(tool.name))
    if _OCCASION.match(lead):
        return [Piece(clipped(lead, _LEAD_WORDS), Worth.OCCASION)]
    pieces = (
        [Piece(clipped(lead, _LEAD_WORDS), Worth.PURPOSE)] if _says_more_than_name(tool, lead, shared_topics) else []
    )
    later = [sentence._replace(text=clipped(sentence.text, _SHORT_WORDS)) for sentence in sentences[1:]]
    short = [sentence for sentence in later if word_count(sentence.text) <= _SHORT_WORDS]
    if occasion := next((each.text for each in short if _OCCASION.match(each.text)), ""):
        return [*pieces, Piece(occasion, Worth.OCCASION)]
    if not later or later[0].is_item or word_count(later[0].text) > _LEAD_WORDS:
        return pieces
    text = later[0].text
    # A lead that only repeats the name, or a name that tells nothing, leaves the work to the next sentence.
    is_opaque = is_english(lead) and set(topics(tool.name)).isdisjoint(topics(lead))
    states_a_job = bool(english().verb(text.split()[0].lower()))
    wanted = not _ASIDE_TO_READER.match(text) and (is_opaque or (states_a_job and not pieces))
    if wanted and _adds_to(in_name.union(topics(lead)), text, least=2):
        pieces.append(Piece(text, Worth.EXTRA))
    return pieces


def _says_more_than_name(tool: Tool, lead: str, shared_topics: set[str]) -> bool:
    """Whether a first sentence adds to the name.

    Another verb for the same action adds nothing, but another word for the thing helps a search.
    """
    noun = english().noun
    in_name = {*(stem(noun(word)) for word in words(tool.name)), *shared_topics}
    opening, *rest = words(lead) or [""]
    new_words = [word for word in rest if topics(word) and stem(noun(word)) not in in_name and word != "list"]
    return bool(new_words) or _adds_to({*topics(tool.name), *shared_topics, "list", "get"}, opening)


def _adds_to(known: set[str], text: str, least: int = 1) -> bool:
    return len(set(topics(text)) - known) >= least


def _siblings(catalog: Catalog) -> dict[Tool, list[Tool]]:
    """Return the tools that each tool could be confused with."""
    siblings = defaultdict(list)
    distinct = tuple(catalog.distinct_tools)
    listed = catalog if len(distinct) == len(catalog.tools) else Catalog(distinct)
    for pair in pairs_of(listed, english()):
        siblings[pair.first.tool].append(pair.second.tool)
        siblings[pair.second.tool].append(pair.first.tool)
    return siblings


def _contrast(
    tool: Tool, siblings: list[Tool], usable: Mapping[Tool, list[Sentence]], said: Mapping[Tool, set[str]]
) -> str:
    """Return the sentence that tells a tool from its siblings; empty if there is none.

    That is one which names a sibling. Failing that, where two lines would say nearly the same, it is the first
    sentence with something that only this tool says.
    """
    candidates = [clipped(sentence.text, _LEAD_WORDS) for sentence in usable[tool][1:6] if not sentence.is_item]
    candidates = [text for text in candidates if word_count(text) <= _LEAD_WORDS]
    names = {sibling.name for sibling in siblings if not sibling.name.isalpha()}
    for text in candidates:
        if not names.isdisjoint(re.findall(r"[\w-]+(?:\.[\w-]+)*", text)) and not _PREREQUISITE.search(text):
            return text
    for sibling in siblings[:_MOST_SIBLINGS]:
        if len(said[tool] ^ said[sibling]) <= 2:
            theirs = {topic for sentence in usable[sibling] for topic in topics(sentence.text)} | said[tool]
            for text in [*(sentence.text for sentence in usable[tool][:1]), *candidates[:3]]:
                if _adds_to(theirs, text) and not _PREREQUISITE.search(text):
                    return text
    return ""
