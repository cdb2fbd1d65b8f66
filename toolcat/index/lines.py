"""Chooses each tool's index line from its author's words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from toolcat.confusion.detection import confusable_pairs
from toolcat.english.language import is_english
from toolcat.english.lexicon import english
from toolcat.english.names import parse_names
from toolcat.english.parameter_text import parameter_spans, without_spans
from toolcat.english.prose import Sentence, plain, prose_sentences
from toolcat.english.topics import is_placeholder, topics
from toolcat.english.words import stem, words
from toolcat.index.boilerplate import find_boilerplate, stock_topics, without_boilerplate
from toolcat.index.phrases import clipped, tightened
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
    """A budget gives up the lowest first."""

    EXTRA = 1
    PURPOSE = 2
    CONTRAST = 3
    OCCASION = 4
    OWNERS = 5


class Piece(NamedTuple):
    text: str
    worth: Worth


def read_prose(tools: Iterable[Tool]) -> dict[Tool, list[Sentence]]:
    prose = {}
    for tool in tools:
        stated = [Sentence(text) for text in (plain(tool.stated_summary),) if text]
        details = tool.description.removeprefix(tool.stated_summary + "\n\n") if stated else tool.description
        found = [] if details == tool.stated_summary else list(islice(prose_sentences(details), _MOST_SENTENCES))
        repeats = stated and found and found[0].text.lower().startswith(stated[0].text.lower().rstrip("."))
        prose[tool] = stated + found[1 if repeats else 0 :]
    return prose


def line_pieces(catalog: Catalog, boilerplate: frozenset[str] | None = None) -> dict[Tool, list[Piece]]:
    """Each tool's purpose, its occasion, and whatever separates it from a confusable sibling."""
    prose = read_prose(catalog.distinct_tools)
    boilerplate = find_boilerplate(prose) if boilerplate is None else boilerplate
    stock = stock_topics(boilerplate)
    usable = {tool: _usable(tool, sentences, boilerplate) for tool, sentences in prose.items()}
    pieces = {tool: _own_pieces(tool, sentences, stock) for tool, sentences in usable.items()}
    said = {tool: {*topics(tool.name), *topics(joined(pieces[tool]))} for tool in pieces}
    for tool, siblings in _siblings(list(prose)).items():
        if contrast := _contrast(tool, siblings, usable, said):
            kept = [piece for piece in pieces[tool] if piece.text.rstrip(".") not in contrast]
            if not any(contrast.rstrip(".") in piece.text for piece in kept):
                is_lead = contrast == usable[tool][0].text
                pieces[tool] = [*kept, Piece(contrast, Worth.CONTRAST)]
                pieces[tool].sort(key=lambda piece: is_lead and piece.worth is not Worth.CONTRAST)
    return pieces


def joined(pieces: Sequence[Piece]) -> str:
    texts = [piece.text for piece in pieces]
    gap = "" if texts and texts[0][-1] in "。！？" else " "
    return gap.join([*(text if text[-1] in ".!?。！？" else f"{text}." for text in texts[:-1]), *texts[-1:]])


def _usable(tool: Tool, sentences: list[Sentence], boilerplate: frozenset[str]) -> list[Sentence]:
    usable = []
    for number, sentence in enumerate(sentences):
        text = without_boilerplate(sentence.text, boilerplate)
        if text and is_english(text):
            text = tightened(without_spans(text, parameter_spans(tool, text, opening=number == 0)))
        if len(text) > _LONGEST_PIECE:
            text = clipped(text, _LEAD_WORDS)
        if any(map(str.isalpha, text)) and len(text) <= _LONGEST_PIECE and not is_placeholder(text):
            usable.append(sentence._replace(text=text))
    return usable


def _own_pieces(tool: Tool, sentences: list[Sentence], stock: set[str]) -> list[Piece]:
    if not sentences:
        return []
    lead, in_name = sentences[0].text, stock.union(topics(tool.name))
    if _OCCASION.match(lead):
        return [Piece(clipped(lead, _LEAD_WORDS), Worth.OCCASION)]
    pieces = [Piece(clipped(lead, _LEAD_WORDS), Worth.PURPOSE)] if _says_more_than_name(tool, lead, stock) else []
    later = [sentence._replace(text=clipped(sentence.text, _SHORT_WORDS)) for sentence in sentences[1:]]
    short = [sentence for sentence in later if sentence.text.count(" ") < _SHORT_WORDS]
    if occasion := next((each.text for each in short if _OCCASION.match(each.text)), ""):
        return [*pieces, Piece(occasion, Worth.OCCASION)]
    if not later or later[0].is_item or (text := later[0].text).count(" ") >= _LEAD_WORDS:
        return pieces
    # A lead that only repeats the name, or a name that tells nothing, leaves the work to the next sentence.
    is_opaque = is_english(lead) and set(topics(tool.name)).isdisjoint(topics(lead))
    states_a_job = bool(english().verb(text.split()[0].lower()))
    wanted = not _ASIDE_TO_READER.match(text) and (is_opaque or (states_a_job and not pieces))
    return [*pieces, Piece(text, Worth.EXTRA)] if wanted and _adds_to(in_name.union(topics(lead)), text, 2) else pieces


def _says_more_than_name(tool: Tool, lead: str, stock: set[str]) -> bool:
    """Another verb for the same action says nothing; another word for the thing helps a search."""
    noun = english().noun
    in_name = {*(stem(noun(word)) for word in words(tool.name)), *stock}
    opening, *rest = words(lead) or [""]
    news = [word for word in rest if topics(word) and stem(noun(word)) not in in_name and word != "list"]
    return bool(news) or _adds_to({*topics(tool.name), *stock, "list", "get"}, opening)


def _adds_to(known: set[str], text: str, least: int = 1) -> bool:
    return len(set(topics(text)) - known) >= least


def _siblings(tools: list[Tool]) -> dict[Tool, list[Tool]]:
    siblings = defaultdict(list)
    for pair in confusable_pairs(parse_names(tools), english()):
        siblings[pair.first.tool].append(pair.second.tool)
        siblings[pair.second.tool].append(pair.first.tool)
    return siblings


def _contrast(
    tool: Tool, siblings: list[Tool], usable: Mapping[Tool, list[Sentence]], said: Mapping[Tool, set[str]]
) -> str:
    """The sentence that names a sibling; or, where the lines would say the same, the first that only this tool says."""
    candidates = [clipped(sentence.text, _LEAD_WORDS) for sentence in usable[tool][1:6] if not sentence.is_item]
    candidates = [text for text in candidates if text.count(" ") < _LEAD_WORDS]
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
