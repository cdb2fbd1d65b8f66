"""Looks through an OpenAPI document's references, and records those that cannot be followed."""

from toolcat.documents.limits import MAX_EXPANDED_CHARACTERS, past
from toolcat.documents.parsing import Node
from toolcat.documents.positions import find_positions
from toolcat.documents.references import References, UnresolvedReferenceError
from toolcat.errors import InputError
from toolcat.model import Defect, DefectKind, Location, type_name
from toolcat.readers.reading import Reading


class Resolver:
    SELF = "\0self"
    """The key under which `fields` keeps the object itself."""

    def __init__(self, document: Node, reading: Reading) -> None:
        self.tool_name = ""
        """The tool being built, to which defects are charged."""
        self._reading = reading
        self._references = References(reading.file, document, reading.boundary)
        self._references.sources = reading.referenced
        self._reported: set[Location] = set()

    def fields(self, node: Node, what: str, *, keep_self: bool = False) -> dict[str, Node]:
        """An object's members through any `$ref`. Those written beside a reference win."""
        try:
            chain = self._references.follow(node)
        except UnresolvedReferenceError as error:
            self._unresolved(node, error)
            return {key: member for key, member in node.members().items() if key != "$ref" and not keep_self}
        target = chain[-1]
        if not isinstance(target.value, dict):
            if target.value is not None or keep_self:
                self.malformed(target.location, f"{what} is {type_name(target.value)}, not an object")
            return {}
        fields: dict[str, Node] = {}
        for link in reversed(chain):
            fields.update(link.members())
        fields.pop("$ref", None)
        if keep_self:
            fields[self.SELF] = target
        return fields

    def target(self, node: Node, keyword: str = "$ref") -> Node | None:
        try:
            target = self._references.target(node.value[keyword], node.location)
            if target.text("$ref"):
                self._references.refuse_loop(target)
            return target
        except UnresolvedReferenceError as error:
            self._unresolved(node, error)
            return None

    def count_expansion(self, characters: int, location: Location) -> None:
        self._reading.expanded += characters
        if self._reading.expanded > MAX_EXPANDED_CHARACTERS:
            limit = past(MAX_EXPANDED_CHARACTERS, "characters")
            raise self.error(location, f"by this operation, references have expanded the document to {limit}")

    def malformed(self, location: Location, cause: str) -> None:
        self._report(Defect(DefectKind.MALFORMED, cause, location, self.tool_name))

    def error(self, location: Location, cause: str) -> InputError:
        sources = self._reading.referenced | {self._reading.file.path: self._reading.file.source}
        return InputError(location.path, cause, find_positions(sources, [location])[location])

    def _unresolved(self, node: Node, error: UnresolvedReferenceError) -> None:
        self._report(Defect(DefectKind.UNRESOLVED, str(error), node.location.child("$ref"), self.tool_name))

    def _report(self, defect: Defect) -> None:
        if defect.location not in self._reported:
            self._reported.add(defect.location)
            self._reading.defects.append(defect)
