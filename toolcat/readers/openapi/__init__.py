"""OpenAPI and Swagger documents: one tool for each operation."""

from toolcat.documents.parsing import Node
from toolcat.model import Json
from toolcat.readers.reading import Reading
from toolcat.readers.registry import Format, register_format


def _is_openapi(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    version = value.get("openapi", value.get("swagger"))
    # A package.json may have a script or a dependency of the same name, but not at the top, with these beside it.
    return isinstance(version, str | int | float) and bool(value.keys() & {"info", "paths", "components", "webhooks"})


def _read_documents(documents: list[Node], reading: Reading) -> None:
    from toolcat.readers.openapi.operations import read_openapi

    for document in documents:
        read_openapi(document, reading)


register_format(Format(_is_openapi, _read_documents, marker=rb"""\b(?:openapi|swagger)["']?\s*:\s*["']?[23]"""))
