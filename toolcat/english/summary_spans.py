"""All the parameter text that must move before a summary is free of it."""

import re

from toolcat.english.parameter_text import Span, parameter_spans
from toolcat.english.sentences import sentence_spans
from toolcat.english.summary import SENTENCES_IN_SUMMARY, opening_paragraph, summary_of
from toolcat.lazy import lazy_pattern
from toolcat.model import Tool

_IF_GIVEN = lazy_pattern(
    r"(?:if|when) (?!no\b|neither\b)(?:\S+ ){0,5}(?<!not )(?:provided|specified|supplied|passed|given|set|true)"
    r"(?: to \S+)?,? (?P<outcome>.+)",
    re.I,
)
_ABOUT_THE_CALL = lazy_pattern(
    r"\b(?:must|should|required|requires|needs?|cannot|ignored|defaults?|overrides|precedence|pass|provide|specify|"
    r"supply|omit|set|use|format)\b",
    re.I,
)
_IF_LEFT_OUT = lazy_pattern(
    r"(?:if|when) (?:no (?:\S+ ){1,4}(?:provided|specified|supplied|passed|given)|(?:\S+ ){0,3}omitted), "
    r"(?:it )?(?!defaults|uses)[a-z]+s ",
    re.I,
)
_ALTERNATIVES = lazy_pattern(
    r"\beither\b.* or |\b(?:at least|exactly) one\b|\bmutually exclusive\b|\(preferred\b.* or ", re.I
)


def spans_to_move(tool: Tool) -> tuple[str, list[Span]]:
    """Return a tool's opening text, and the parameter text in it that a summary holds or would come to hold.

    When a whole sentence leaves a summary, the next one takes its place, so that one is read too.
    """
    summary = summary_of(tool)
    spans = _without_behaviour(summary, parameter_spans(tool, summary))
    if tool.is_skill or tool.stated_summary or not any(span.whole_sentence for span in spans):
        return summary, spans
    paragraph = opening_paragraph(tool.description)
    spans = _without_behaviour(paragraph, parameter_spans(tool, paragraph))
    leaving = {span.start for span in spans if span.whole_sentence}
    staying = [end for start, end in sentence_spans(paragraph) if start not in leaving]
    end = staying[SENTENCES_IN_SUMMARY - 1] if len(staying) >= SENTENCES_IN_SUMMARY else len(paragraph)
    return paragraph[:end], [span for span in spans if span.end <= end]


def widens_the_purpose(clause: str) -> bool:
    """Whether a clause says what the tool does without a parameter, as in "If no file is given, searches them all"."""
    return bool(_IF_LEFT_OUT.match(clause))


def ties_parameters_together(clause: str) -> bool:
    """Whether a clause offers a choice between parameters, which no one parameter's description can hold."""
    return bool(_ALTERNATIVES.search(clause))


def _without_behaviour(text: str, spans: list[Span]) -> list[Span]:
    return [span for span in spans if not _states_behaviour(text[span.start : span.end])]


def _states_behaviour(clause: str) -> bool:
    """Whether a clause says what the tool does when it is given something, which a model may choose it by."""
    condition = _IF_GIVEN.match(clause)
    return bool(condition and not _ABOUT_THE_CALL.search(condition["outcome"]))
