"""Words of names and prose, and their stems."""

import re
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

# `listIDs` is list, IDs; `HTTPServer` is HTTP, Server; `s3` and `v2` stay whole.
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_STEMMER = Stemmer.Stemmer("english", 0)

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between both but
    by can could did do does doing down during e each eg etc few for from further g had has have having he her here
    his how i ie if in into is it its itself just may me might more most must my no nor not of off on once one only
    or other our out over own per s same shall she should so some such t than that the their them then there these
    they this those through to too under until up us via very was we were what when where whether which while who
    whom whose why will with within without would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Lower-case words, with identifiers split at case changes and separators."""
    if text.isascii():
        if text.islower() and (plain := text.replace("_", " ").replace("-", " ")).replace(" ", "").isalpha():
            return plain.split()
        return " ".join(_ASCII_WORD.findall(text)).lower().split()
    runs = re.findall(f"[{CJK}]|[^\\W_{CJK}]+", text)
    return [word.lower() for run in runs for word in (_ASCII_WORD.findall(run) if run.isascii() else [run])]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


def content_stems(text: str) -> list[str]:
    """Return the stems of a text's words, without stop words."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=200_000)
def singular(word: str) -> str:
    """Return a word's singular. Unlike a stem, it keeps `tracing` and `trace`, or `user` and `use`, apart."""
    if irregular := _IRREGULAR.get(word):
        return irregular
    if len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "sis")) or word in _NOT_PLURAL:
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


_NOT_PLURAL = frozenset(
    "alias analytics aws axis canvas cors dns gps has https ios its kubernetes macos news postgres redis series sms "  # noqa: SIM905
    "this tls was".split()
)
_IRREGULAR = {
    "aliases": "alias",
    "analyses": "analysis",
    "caches": "cache",
    "children": "child",
    "cookies": "cookie",
    "indices": "index",
    "movies": "movie",
    "people": "person",
    "statuses": "status",
}
