"""The `{name}` placeholders in a rule's messages. Braces around any other word are ordinary text."""

import re
from collections.abc import Collection, Iterable, Mapping

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# In `/orders/{id}`, `${home}`, `{verb}_{noun}` and `{{name}}` the braces are plainly meant as text.
_FREE_STANDING = re.compile(r"(?<![\w/${}])\{([A-Za-z_]+)\}(?![\w/{}])")
_SHORT_NAME = 5
_SHORTEST_ABBREVIATION = 4


def fill(template: str, values: Mapping[str, object]) -> str:
    def value_of(placeholder: re.Match[str]) -> str:
        value = values.get(placeholder[1], placeholder[0])
        return f"{value:,}" if type(value) is int else str(value)

    return _PLACEHOLDER.sub(value_of, template).strip()


def total_of(name: str) -> str:
    """Return the placeholder for a number's sum over the tools that share a finding."""
    return f"total_{name}"


def misspelt_placeholders(template: str, known: Collection[str]) -> dict[str, str]:
    """Return each word in braces that is nearly a placeholder, with that placeholder."""
    return {word: meant for word in _unknown_words(template, known) if (meant := _nearest(word.lower(), known))}


def doubtful_placeholders(template: str, known: Collection[str]) -> list[str]:
    """Return the unknown words in braces that are not marked as text by backticks."""
    return _unknown_words(re.sub(r"`[^`]*`", " ", template), known)


def _unknown_words(template: str, known: Collection[str]) -> list[str]:
    return [word for word in _FREE_STANDING.findall(template) if word not in known] if "{" in template else []


def _nearest(word: str, known: Iterable[str]) -> str:
    from rapidfuzz.distance import OSA

    for name in sorted(known, key=lambda name: OSA.distance(word, name)):
        most_edits = 1 if len(name) <= _SHORT_NAME else 2
        is_typo = word[0] == name[0] and OSA.distance(word, name) <= most_edits
        is_abbreviation = len(word) >= _SHORTEST_ABBREVIATION and name.startswith(word)
        if is_typo or is_abbreviation or word in (f"{name}es", f"{name}ed"):
            return name
    return ""
