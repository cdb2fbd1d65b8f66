"""Agent skills: each is a folder with a `SKILL.md`."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from toolcat.documents.decoding import read_text
from toolcat.documents.frontmatter import at_line, frontmatter
from toolcat.documents.parsing import Node, SourceFile
from toolcat.errors import InputError
from toolcat.model import Defect, DefectKind, Json, Location, Origin, SourceText, Tool, type_name
from toolcat.readers.mcp import UNNAMED
from toolcat.readers.reading import Reading

# From https://agentskills.io/specification
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}


def is_skill_file(path: PurePath) -> bool:
    return path.stem == "SKILL" and path.suffix.lower() == ".md"


def without_own_skills(files: Iterable[Path], root: Path) -> list[Path]:
    """Skills in a dot-folder, such as `.claude`, configure the agent that works on a repository."""

    def is_own(file: Path) -> bool:
        return is_skill_file(file) and any(part.startswith(".") for part in Path(os.path.relpath(file, root)).parts)

    return [file for file in files if not is_own(file)]


def read_skill(path: str) -> Reading:
    # Git may change line endings on checkout, and counts must not depend on that.
    text = read_text(path).replace("\r\n", "\n")
    folder = Path(os.path.abspath(path)).parent  # noqa: PTH100 - a link keeps its own name
    is_repository = (folder / ".git").exists()
    file = SourceFile(path, SourceText(text, "markdown"), [Node(None, at_line(path, 1))])
    reading = Reading(file, folder, certain=True, home=folder if is_repository else folder.parent)
    try:
        fields, reading.expanded = _fields(text, path)
    except InputError as error:
        reading.why_empty = error.cause
        reading.defects.append(Defect(DefectKind.MALFORMED, error.cause, at_line(path, *(error.position or (1, 1)))))
        return reading
    name = fields.get("name")
    name = name if isinstance(name, str) and name.strip() else folder.name
    # A clone may be given any name.
    for key, cause in _faults(fields, "" if is_repository else folder.name):
        reading.defects.append(Defect(DefectKind.MALFORMED, cause, Location(path, (key,)), name))
    reading.tools.append(Tool(name, fields | {"name": name}, Origin(Location(path)), UNNAMED, "skill", document=text))
    return reading


def _fields(text: str, path: str) -> tuple[dict[str, Json], int]:
    from toolcat.documents.yaml_text import parse_yaml

    if (opening := frontmatter(text)) is None:
        advice = "; delete the code fence around the text" if text.lstrip().startswith("```") else ""
        raise InputError(path, f"a skill must open with its `name` and `description` between two `---` lines{advice}")
    try:
        documents, aliased = parse_yaml(opening, path)
    except InputError as error:
        advice = "; quote a value that holds `: `" if "mapping values" in error.cause else ""
        raise InputError(path, f"the frontmatter cannot be read: {error.cause}{advice}", error.position) from None
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(path, "the frontmatter must be a mapping with `name` and `description`")
    return documents[0], aliased


def _faults(fields: dict[str, Json], folder: str) -> Iterator[tuple[str, str]]:
    for key, most in _LONGEST.items():
        value = fields.get(key)
        if value is None or (isinstance(value, str) and not value.strip()):
            if key != "compatibility":
                yield key, f"a skill needs a `{key}`"
        elif not isinstance(value, str):
            yield key, f"`{key}` is {type_name(value)}, not a string"
        elif len(value.strip()) > most:
            yield key, f"a skill's `{key}` may have at most {most:,} characters"
    if isinstance(name := fields.get("name"), str) and name.strip():
        if name != name.lower() or not all(re.fullmatch(r"[^\W_]+", part) for part in name.split("-")):
            yield "name", "a skill's `name` must be lowercase letters and digits, joined by single hyphens"
        elif folder and name != folder:
            yield "name", "a skill's `name` must be the name of its folder"
