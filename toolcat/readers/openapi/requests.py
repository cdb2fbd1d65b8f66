"""What a request needs beside its declared parameters: its path's placeholders, credentials and media type."""

import re
from collections.abc import Collection

from toolcat.documents.parsing import Node
from toolcat.readers.openapi.resolver import Resolver

_MEDIA_TYPES = (r"^application/json$", r"[/+]json$", "json", "x-www-form-urlencoded", "^multipart/")


def preferred_media_type(offered: Collection[str]) -> str:
    essences = {name: name.partition(";")[0].strip().lower() for name in offered}
    preferred = (name for wanted in _MEDIA_TYPES for name in offered if re.search(wanted, essences[name]))
    return next(preferred, next(iter(offered)))


def parameter_key(sent_in: str, name: str) -> tuple[str, str]:
    """Return what identifies a parameter. Headers ignore case, and a request has one body whatever it is called."""
    if sent_in == "body":
        return sent_in, ""
    return sent_in, name.lower() if sent_in == "header" else name


def placeholders(path: str, declared: Collection[str]) -> dict[str, str]:
    """Return the names in a path key's braces, each with its place: `path`, or `query` after a `?`."""
    places: dict[str, str] = {}
    for found in re.finditer(r"\{([^{}]+)\}", path):
        place = "query" if "?" in path[: found.start() + 2] else "path"
        # Routers and URI templates decorate the name: `{+path}`, `{proxy+}`, `{id:[0-9]+}`, `{?page,size}`.
        undecorated = [name.strip("+#./;?&* ") for name in re.split("[:=]", found[1])[0].split(",")]
        for name in [found[1]] if found[1] in declared else filter(None, undecorated):
            places.setdefault(name, place)
    return places


def security_schemes(document: Node) -> dict[str, Node]:
    return document.get("securityDefinitions").members() | document.get("components").get("securitySchemes").members()


def credentials(operation: dict[str, Node], resolver: Resolver) -> set[tuple[str, str]]:
    """Return the keys of the parameters that an operation's security schemes fill in."""
    requirements = operation.get("security", resolver.document.get("security")).items()
    schemes = security_schemes(resolver.document) if requirements else {}
    keys = set()
    for name in {name for requirement in requirements for name in requirement.members()} & schemes.keys():
        scheme = resolver.find(schemes[name].text("$ref"), schemes[name].location) or schemes[name]
        if scheme.text("type") == "apiKey":
            keys.add(parameter_key(scheme.text("in"), scheme.text("name")))
        elif scheme.text("type") in ("basic", "oauth2"):
            keys.add(parameter_key("header", "Authorization"))
    return keys
